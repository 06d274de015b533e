"""A model-written cookbook in which a test knows what goes with what."""

from tests.bot.recipes import recipe

_SWEET = "200 g sugar; 250 g flour; 100 g butter"
_CURRY = "1 onion; 2 cloves garlic; 1 tbsp curry powder"
BAKES = [
    recipe("Rhubarb and strawberry pie", f"400 g rhubarb; 300 g strawberries; {_SWEET}"),
    recipe("Spring crumble", f"500 g rhubarb; 200 g strawberries; 80 g oats; {_SWEET}"),
    recipe("Rhubarb cake", f"300 g rhubarb; 2 eggs; 1 tsp ground ginger; {_SWEET}"),
    recipe("Strawberry cream cake", f"300 g strawberries; 200 ml cream; 3 eggs; {_SWEET}"),
    recipe("Apple cake", f"3 apples; 2 eggs; 1 tsp cinnamon; 1 cup buttermilk; {_SWEET}"),
    recipe("Peanut cookies", f"150 g peanuts; 1 egg; {_SWEET}"),
]
SALADS = [
    recipe("Strawberry spinach salad", "200 g strawberries; 200 g spinach; 50 g feta"),
    recipe("Summer salad", "150 g strawberries; 150 g spinach; 40 g walnuts; 1 tbsp honey"),
    recipe("Cucumber salad", "2 cucumbers; 100 g feta; 2 tbsp fresh dill; 1 red onion"),
]
LENTILS = [
    recipe("Red lentil curry", f"300 g red lentils; 400 ml coconut milk; {_CURRY}"),
    recipe("Lentil and spinach curry", f"300 g lentils; 200 g spinach; {_CURRY}"),
    recipe("Pumpkin lentil curry", f"250 g lentils; 300 g pumpkin; 2 tomatoes; {_CURRY}"),
    recipe("Lentil soup", "300 g lentils; 2 carrots; 2 sticks celery; 1 onion"),
    recipe("Lentil and rice pilaf", "200 g lentils; 200 g rice; 2 onions; 1 tsp cumin"),
    recipe("Sausages with lentils", "4 sausages; 300 g lentils; 1 leek; 1 tbsp mustard"),
    recipe("Lentil bolognese", "250 g lentils; 400 g canned tomatoes; 300 g pasta; 1 carrot"),
]
LAMB = [
    recipe("Lamb curry", f"600 g lamb; 400 ml coconut milk; {_CURRY}"),
    recipe("Lamb and spinach curry", f"600 g lamb; 200 g spinach; {_CURRY}"),
    recipe("Pumpkin lamb curry", f"500 g lamb; 300 g pumpkin; 2 tomatoes; {_CURRY}"),
    recipe("Lamb stew", "600 g lamb; 2 carrots; 2 sticks celery; 1 onion"),
    recipe("Lamb and rice pilaf", "400 g lamb; 200 g rice; 2 onions; 1 tsp cumin"),
]
OTHERS = [
    recipe("Chicken and rice", "500 g chicken; 300 g rice; 2 onions; 1 tsp cumin"),
    recipe("Tofu and rice", "500 g tofu; 300 g rice; 2 onions; 1 tsp cumin"),
    recipe("Baked cod with leeks", "500 g cod; 2 leeks; 1 lemon; 500 g potatoes"),
    recipe("Mystery rice", "300 g rice; 2 cups zorblat; 2 onions; 200 g peas"),
]
MIXED = [*BAKES, *SALADS, *LENTILS, *LAMB, *OTHERS]
