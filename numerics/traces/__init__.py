"""The numbers behind a study's figures: where to draw, and the sequence there."""
