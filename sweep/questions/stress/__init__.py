"""`stress`: will the model that I have survive real input?"""
