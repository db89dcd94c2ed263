"""Random C++: containers, views, references, lambdas and constructors."""
