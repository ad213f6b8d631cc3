//! The engine, running a toy game of tokens that move between cells.

mod phase_pool;
mod regionizer;
mod stepped;
mod task_table;
mod threaded;
mod timers;
mod toy;
