"""The words of the made-up texts, which are all that the tiny text model knows."""

TOPICS = {
    "bank": "card payment account transfer refund balance",
    "food": "pasta sauce recipe oven garlic dinner",
    "sport": "match goal team coach league referee",
}
FILLERS = "the a my is with about today please and"
OFF_TOPIC = "planet orbit comet"
