"""One file a learner, each meeting `contract.Learner`."""
