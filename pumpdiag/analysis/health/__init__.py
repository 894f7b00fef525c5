"""Health states by M-CMBI: is the pump normal, broken or recovering?"""
