"""The jobs of a study that uses the extras, as subclasses of the paper's."""
