"""The figures that screens and exported files share. Nothing here trains a model or runs SQL."""
