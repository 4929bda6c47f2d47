"""What steps learn: frozen dataclasses of arrays that score rows without the library that fitted them."""
