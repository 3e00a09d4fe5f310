"""From a raw table to the matrix that learners see."""
