"""The mock business systems: a store, their operations, and the faces that speak vendors' APIs."""
