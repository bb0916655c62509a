//! The example's clusters.

#[path = "../../../examples/k_means/clusters.rs"]
mod clusters;

use glass_l1::{Result, Stream};
use glass_testkit::{assert_same_bits, streams};

use clusters::{Clusters, blobs};

const MEANS: [[f32; 2]; 3] = [[0.0, 0.0], [6.0, 0.0], [12.0, 1.0]];
const POINTS: usize = 600;
/// The first two start far to one side of their points, and the last has none.
const STARTS: [f32; 8] = [-4.0, 0.0, 3.0, 0.0, 13.0, 0.0, 99.0, 99.0];

pub fn with_clusters<R>(
    stream: &Stream,
    work: impl FnOnce(&mut Clusters<'_, f32>) -> Result<R>,
) -> Result<R> {
    work(&mut Clusters::new(
        stream,
        2,
        &blobs(&MEANS, POINTS),
        &STARTS,
    )?)
}

#[test]
fn k_means_finds_each_blobs_mean_with_the_same_bits_on_every_device() -> Result<()> {
    let (points, mut first) = (blobs(&MEANS, POINTS), None);
    for stream in &streams() {
        let (centres, labels) = with_clusters(stream, |clusters| {
            assert!(clusters.converge(1e-5, 20)?.is_some());
            clusters.results()
        })?;
        assert!(labels.into_iter().eq((0..3).cycle().take(POINTS)));
        for (at, &centre) in centres[..6].iter().enumerate() {
            let mean = points[at..].iter().step_by(6).sum::<f32>() / (POINTS / 3) as f32;
            assert!((centre - mean).abs() < 1e-4, "{centre} is not {mean}");
        }
        assert_eq!(centres[6..], STARTS[6..]);
        assert_same_bits(&centres, first.get_or_insert(centres.clone()), "centres");
    }
    Ok(())
}

#[test]
fn k_means_says_when_it_has_not_converged() {
    let steps = with_clusters(&streams()[0], |clusters| clusters.converge(1e-5, 1));
    assert_eq!(steps, Ok(None));
}
