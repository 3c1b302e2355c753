"""The local application in which a user looks into a result, corrects it and answers its questions."""
