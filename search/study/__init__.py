"""Topic models and the corpus report. The bot never imports this."""
