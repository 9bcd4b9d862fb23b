//! Text that is made as its reader takes it, so that an export's size does not matter.

use serde::{Deserialize, Serialize};
use tokio::{sync::mpsc, task::JoinHandle};

use crate::{
    base::{Code, Error, Result, to_json},
    output::feed::history::Run,
};

const PIECE_BYTES: usize = 64 << 10;

/// One JSON value, or one item a line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum ExportFormat {
    #[default]
    Json,
    Jsonl,
}

/// Dropping it stops the writer. As JSONL, each piece is whole lines.
pub struct Pieces {
    pieces: mpsc::Receiver<String>,
    writer: Option<JoinHandle<Result<()>>>,
}

pub(super) struct PieceWriter {
    piece: String,
    pieces: mpsc::Sender<String>,
}

pub(super) struct JsonList<'a> {
    out: &'a mut PieceWriter,
    format: ExportFormat,
    is_empty: bool,
}

impl Pieces {
    pub(super) fn of(write: impl FnOnce(&mut PieceWriter) -> Result<()> + Send + 'static) -> Self {
        let (sender, pieces) = mpsc::channel(2);
        let mut out = PieceWriter { piece: String::new(), pieces: sender };
        let writer =
            tokio::task::spawn_blocking(move || write(&mut out).and_then(|()| out.flush()));
        Self { pieces, writer: Some(writer) }
    }

    pub async fn next(&mut self) -> Result<Option<String>> {
        let piece = self.pieces.recv().await;
        if let Some(writer) = self.writer.take_if(|_| piece.is_none()) {
            writer.await??;
        }
        Ok(piece)
    }
}

impl PieceWriter {
    pub fn list(&mut self, format: ExportFormat, run: &Run, name: &str) -> JsonList<'_> {
        if format == ExportFormat::Json {
            self.piece += &format!("{{\"run\":{},\"{name}\":[", to_json(run));
        }
        JsonList { out: self, format, is_empty: true }
    }

    fn flush(&mut self) -> Result<()> {
        let piece = std::mem::take(&mut self.piece);
        let has_reader = piece.is_empty() || self.pieces.blocking_send(piece).is_ok();
        has_reader.then_some(()).ok_or_else(|| Error::new(Code::Aborted, "The reader has left."))
    }
}

impl JsonList<'_> {
    pub fn push(&mut self, item: &impl Serialize) -> Result<()> {
        let (opening, closing) = match (self.format, std::mem::take(&mut self.is_empty)) {
            (ExportFormat::Json, true) => ("\n", ""),
            (ExportFormat::Json, false) => (",\n", ""),
            (ExportFormat::Jsonl, _) => ("", "\n"),
        };
        self.out.piece.extend([opening, &to_json(item), closing]);
        if self.out.piece.len() < PIECE_BYTES { Ok(()) } else { self.out.flush() }
    }

    pub fn end(self) {
        if self.format == ExportFormat::Json {
            self.out.piece += "\n]}\n";
        }
    }
}
