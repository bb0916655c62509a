//! The examples' answers against those of the peers' plain versions in `f64`.

use anyhow::Result;
use glass_core::{Buffer, Device, Stream};
use glass_peers::small::jobs::{self as plain, HORIZON};

use super::examples::{controller, filter, solver};

fn widened(s: &Stream, buffer: &Buffer<f32>) -> Result<Vec<f64>> {
    Ok(s.download(buffer)?.into_iter().map(f64::from).collect())
}

fn assert_near(ours: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(ours.len(), expected.len());
    for (at, (ours, expected)) in ours.iter().zip(expected).enumerate() {
        assert!(
            (ours - expected).abs() < tolerance,
            "element {at} is {ours}, not {expected}"
        );
    }
}

#[test]
fn ekf() -> Result<()> {
    let s = Device::cpu().stream()?;
    let (mut tracks, radar, filter) = (
        filter::Tracks::new(&s, 200)?,
        filter::radar()?,
        filter::filter()?,
    );
    let (mut x, mut p) = (
        widened(&s, tracks.x.buffer())?,
        widened(&s, tracks.p.buffer())?,
    );
    for seed in 1..=10 {
        tracks.scan(&s, &radar, seed)?;
        tracks.update(&s, &filter)?;
        plain::ekf(false, &widened(&s, tracks.z.buffer())?, [&mut x, &mut p]);
    }
    // A position of 500 m has an ulp of 0.00003 m.
    assert_near(&widened(&s, tracks.x.buffer())?, &x, 1e-3);
    assert_near(&widened(&s, tracks.p.buffer())?, &p, 1e-4);
    Ok(())
}

#[test]
fn inverse_kinematics() -> Result<()> {
    let s = Device::cpu().stream()?;
    let (mut poses, mut angles) = (solver::Poses::new(&s, 200)?, vec![0.0; 200 * 7]);
    poses.solve(&s, &solver::solver()?)?;
    plain::inverse_kinematics(false, &widened(&s, poses.targets.buffer())?, &mut angles);
    assert_near(
        &widened(&s, poses.angles.buffer())?,
        &angles,
        solver::TOLERANCE,
    );
    Ok(())
}

#[test]
fn mppi() -> Result<()> {
    const COUNT: usize = 500;
    let s = Device::cpu().stream()?;
    let mut controller = controller::Controller::new(&s, COUNT)?;
    let (mut state, mut plan) = ([0.0, std::f64::consts::PI, 0.0, 0.0], [0.0; HORIZON]);
    for seed in 0..3 {
        controller.tick(seed)?;
        let by_step = widened(&s, &controller.forces)?;
        let mut forces = Vec::from_iter(
            (0..COUNT * HORIZON).map(|at| by_step[at % HORIZON * COUNT + at / HORIZON]),
        );
        plain::mppi(
            false,
            None,
            &mut state,
            &mut plan,
            [&mut forces, &mut [0.0; COUNT]],
        );
    }
    assert_near(&widened(&s, &controller.plan)?, &plan, 1e-3);
    assert_near(&widened(&s, &controller.state)?, &state, 1e-4);
    Ok(())
}
