"""Random programs with the directives of OpenMP or OpenACC."""
