"""`connote compare`: did a describing model get worse between two runs over the same images?"""
