//! `llms.txt` and `llms-full.txt`.
