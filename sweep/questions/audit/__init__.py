"""`audit`: how dirty is my data, and how good is my model really?"""
