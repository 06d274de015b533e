"""A model-written cookbook small enough for a test to know every amount in it."""

from search.recipe import Recipe

_STEPS = ["Prepare everything.", "Cook for 20 minutes, season and serve."]


def recipe(title, lines, steps=_STEPS, servings=4, **fields):
    return Recipe(title, lines.split("; "), list(steps), servings=servings, **fields)


SMALL = [
    recipe("Beef stew", "500 g beef; 2 onions; 300 g potatoes; 2 tbsp parsley; 1 tsp salt"),
    recipe("Carrot soup", "1 carrot; 200 g red lentils; 1 leek; 1 litre water; salt"),
    recipe("Tomato pasta", "400 g pasta; 4 tomatoes; 2 cloves garlic; 1 bunch basil"),
    recipe("Lobster pasta", "400 g pasta; 4 tomatoes; 2 cloves garlic; 2 lobsters"),
    recipe(
        "Garlic spaghetti",
        "400 g pasta; 4 cloves garlic; 2 tbsp butter or olive oil; parsley, to garnish",
    ),
    recipe("Lemon chicken", "600 g chicken; 1 lemon; 300 g rice; 1 tbsp oil"),
    recipe("Lime chicken", "600 g chicken; 1 lime; 300 g rice; 1 tbsp oil; 1 tsp salt"),
    recipe("Satay noodles", "300 g noodles; 400 g chicken; 4 tbsp satay sauce; 1 cucumber"),
    recipe("Chicken noodle stir-fry", "300 g noodles; 400 g chicken; 200 g broccoli"),
    recipe(
        "Sesame chicken noodles",
        "300 g noodles; 400 g chicken; 1 tbsp sesame oil",
        ["Fry the chicken for 10 minutes and add the noodles.", "Scatter with chopped peanuts."],
    ),
    recipe("Mushroom frittata", "3 eggs; 300 g mushrooms; 50 g cheddar"),
    recipe("Egg fried rice", "3 eggs; 300 g rice; 150 g peas; 2 tbsp soy sauce"),
    recipe("Spinach curry", "400 g chickpeas; 300 g spinach; 1 tbsp curry powder"),
    recipe("Cauliflower curry", "400 g chickpeas; 300 g cauliflower; 1 tbsp curry powder"),
    recipe("Thai tofu curry", "400 g tofu; 400 ml coconut milk; 2 tbsp fish sauce"),
    recipe("Olive salad", "100 g olives; 200 g feta; 1 cucumber; 2 tbsp olive oil"),
    recipe("Mystery bake", "500 g potatoes; 2 cups zorblat; 1 onion"),
]
