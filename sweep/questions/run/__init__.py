"""`run`: what would noise do?"""
