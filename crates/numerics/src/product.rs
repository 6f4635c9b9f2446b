//! Long products of probabilities.

/// A product of many positive terms, which takes a logarithm only when it must.
#[derive(Debug, Clone, Copy)]
pub struct Product {
    log: f64,
    rest: f64,
}

impl Product {
    /// The empty product.
    pub const ONE: Self = Self { log: 0.0, rest: 1.0 };

    /// Multiplies by `term`, which counts as 1e-200 at least.
    #[inline(always)]
    pub fn multiply(&mut self, term: f64) {
        self.rest *= term.max(1e-200);
        if !(1e-100..1e100).contains(&self.rest) {
            *self = Self { log: self.ln(), rest: 1.0 };
        }
    }

    /// The natural logarithm.
    #[inline(always)]
    pub fn ln(&self) -> f64 {
        self.log + self.rest.ln()
    }
}
