//! A table on the terminal.

use std::io;

use super::terminal::{Style, Text, pieces};

/// A longer cell overflows, so that one long value does not widen the whole table.
const MAX_COLUMN_WIDTH: usize = 60;

/// A table that is printed as its rows arrive. Its columns widen to fit them.
pub struct Table<const N: usize> {
    /// Taken when the first rows are printed.
    header: Option<[Text; N]>,
    widths: [usize; N],
}

impl<const N: usize> Table<N> {
    pub fn new(header: [&str; N]) -> Self {
        Self { header: Some(header.map(|title| Style::Bold.on(title))), widths: [0; N] }
    }

    /// Whether nothing has been printed yet.
    pub fn is_empty(&self) -> bool {
        self.header.is_some()
    }

    pub fn print(&mut self, rows: impl IntoIterator<Item = [Text; N]>) -> io::Result<()> {
        let rows: Vec<_> = self.header.take().into_iter().chain(rows).collect();
        for row in &rows {
            for (width, cell) in self.widths.iter_mut().zip(row) {
                *width = cell.width().min(MAX_COLUMN_WIDTH).max(*width);
            }
        }
        rows.into_iter().try_for_each(|row| self.print_row(row))
    }

    fn print_row(&self, row: [Text; N]) -> io::Result<()> {
        let filled = row.iter().rposition(|cell| cell.width() > 0).unwrap_or(0);
        pieces(row.into_iter().zip(self.widths).enumerate().flat_map(|(index, (cell, width))| {
            let padding = if index < filled { width.saturating_sub(cell.width()) + 2 } else { 0 };
            [cell, " ".repeat(padding).into()]
        }))
    }
}
