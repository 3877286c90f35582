"""`make bench`: this app beside its peers. Not part of the test run."""
