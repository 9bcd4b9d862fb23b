//! Reading Markdown: its sections, chunks and links.
