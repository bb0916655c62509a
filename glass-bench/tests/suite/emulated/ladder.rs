//! The reduction ladder, as a user runs it.

use glass_bench::EMULATED_TIMES;

use crate::commands::run;

#[test]
fn each_emulated_step_removes_the_cost_that_it_is_named_for() {
    let (succeeded, printed) = run(&["ladder", "--emulator", "--len", "131072", "--timed"], &[]);
    assert!(succeeded && printed.contains(EMULATED_TIMES), "{printed}");
    assert!(printed.contains("4099, 131072, 131075]"), "{printed}");
    assert!(printed.contains("| a loop on one CPU core"), "{printed}");

    let rows = printed.lines().skip_while(|line| !line.starts_with("| 1."));
    let rows: Vec<Vec<_>> = rows.take(5).map(|row| row.split('|').collect()).collect();
    let column = |at: usize| -> Vec<f64> {
        let cells = rows.iter().map(|cells| cells[at].trim());
        cells.map(|cell| cell.parse().unwrap()).collect()
    };
    let [atomics, barriers, loads] = [3, 4, 5].map(column);
    assert_eq!(atomics[..3], [1.0, 0.03125, 0.003906], "{printed}");
    assert!(
        atomics[3] < atomics[2] && barriers[3] < barriers[2],
        "{printed}"
    );
    assert!(
        loads[4] < loads[3] / 3.9 && barriers[4] < barriers[3],
        "{printed}"
    );
}
