"""The files of labelling tools. Each reader draws as the converter of its own tool does."""
