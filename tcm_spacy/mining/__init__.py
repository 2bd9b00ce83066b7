"""Studies of prescribing (用药规律): statistics over the prescriptions in force at each visit."""
