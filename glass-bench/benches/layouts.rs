//! `glass-bench report layouts`: products with a strided operand, against copying it first.

use clap::Parser;

fn main() -> anyhow::Result<()> {
    glass_bench::Cli::parse_from(["glass-bench", "report", "layouts"]).run()
}
