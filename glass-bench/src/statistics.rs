//! Summaries of measurements.

use std::collections::HashMap;
use std::hash::Hash;

/// The least of `values` that at least `share` of them do not exceed; NaN if there are none.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let rank = (share * values.len() as f64).ceil() as usize;
    values
        .get(rank.saturating_sub(1))
        .copied()
        .unwrap_or(f64::NAN)
}

/// The mean that suits ratios: twice as fast and half as fast average to 1.
pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// Splits `items` by `key`, keeping the order in which the keys first appear.
pub(crate) fn grouped<I, K: Clone + Eq + Hash>(
    items: impl IntoIterator<Item = I>,
    key: impl Fn(&I) -> K,
) -> Vec<(K, Vec<I>)> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}
