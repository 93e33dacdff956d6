"""How good the voice is: words, song, consonants and the mouth, on recordings never trained on."""
