//! Repairs test suites from evidence of two app versions. `Project` mirrors the `repair` interface of `wit/`.
