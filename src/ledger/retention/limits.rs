//! How much each recording process asks to keep, and how the others learn of it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::config::{LedgerLocation, LedgerSettings};
use crate::ledger::LedgerError;
use crate::ledger::store::{Marker, Row, Store, Transaction};
use crate::wire::random_hex;

const MARKER_KIND: &str = "keep";
/// A row of `writers` is renewed every minute. One this old was left by a process that was killed.
const LEASE_MS: i64 = 300_000;
/// After an outage every row is old. So a process waits this long before it deletes another's row.
const RENEWAL_GRACE: Duration = Duration::from_secs(150);

/// `None` is no limit.
#[derive(Clone, Copy)]
pub struct RetentionLimits {
    pub days: Option<i64>,
    pub bytes: Option<i64>,
}

/// This process's limits, made known to all who share the ledger.
pub struct LimitsClaim {
    /// `keep_days` and `keep_bytes`, where 0 is no limit.
    asked: [i64; 2],
    kind: ClaimKind,
}

enum ClaimKind {
    /// A lock beside the SQLite file, which works on a full disk too.
    Marker { ledger: PathBuf, _held: Marker },
    /// A row of the table `writers`, since a pooler keeps no lock between transactions.
    Lease { id: String, since: Instant },
}

impl LimitsClaim {
    /// To be made on every new connection, outside a transaction. It takes the place of `earlier`.
    pub fn new(
        store: &mut Store,
        settings: &LedgerSettings,
        earlier: Option<&Self>,
    ) -> Result<Self, LedgerError> {
        let asked @ [days, bytes] =
            [settings.options.keep_days.into(), settings.options.keep_bytes.try_into().unwrap_or(0)];
        if let LedgerLocation::Sqlite(ledger) = &settings.location {
            let held = Marker::hold(ledger, MARKER_KIND, &format!("{days}-{bytes}"));
            let kind =
                ClaimKind::Marker { _held: held.map_err(LedgerError::io(ledger))?, ledger: ledger.clone() };
            return Ok(Self { asked, kind });
        }
        let id = match earlier.map(|claim| &claim.kind) {
            Some(ClaimKind::Lease { id, .. }) => id.clone(),
            _ => random_hex::<8>()?,
        };
        let claim = Self { asked, kind: ClaimKind::Lease { id, since: Instant::now() } };
        store.begin(Transaction::Write)?;
        claim.renew(store)?;
        store.commit()?;
        Ok(claim)
    }

    /// The widest limits that any running writer asks for. It renews this one's claim.
    pub fn widest(&self, store: &mut Store) -> Result<RetentionLimits, LedgerError> {
        self.renew(store)?;
        let mut all = match &self.kind {
            ClaimKind::Marker { ledger, .. } => {
                let parse = |value: &String| {
                    let (days, bytes) = value.split_once('-')?;
                    Some([days.parse().ok()?, bytes.parse().ok()?])
                };
                Marker::values(ledger, MARKER_KIND)
                    .map_err(LedgerError::io(ledger))?
                    .iter()
                    .filter_map(parse)
                    .collect()
            }
            ClaimKind::Lease { since, .. } => {
                if since.elapsed() > RENEWAL_GRACE {
                    store.execute(
                        "DELETE FROM writers WHERE renewed < $1",
                        &[(store.time() - LEASE_MS).into()],
                    )?;
                }
                let read = |row: &mut Row| Ok([row.take()?, row.take()?]);
                store.query("SELECT keep_days, keep_bytes FROM writers", &[], read)?
            }
        };
        all.push(self.asked);
        let widest = |of: fn(&[i64; 2]) -> i64| {
            all.iter().map(of).try_fold(0, |most, it| (it > 0).then(|| it.max(most)))
        };
        Ok(RetentionLimits { days: widest(|[days, _]| *days), bytes: widest(|[_, bytes]| *bytes) })
    }

    /// Outside a transaction.
    pub fn release(self, store: &mut Store) -> Result<(), LedgerError> {
        let ClaimKind::Lease { id, .. } = &self.kind else { return Ok(()) };
        store.begin(Transaction::Write)?;
        if store.has_format_2() {
            store.execute("DELETE FROM writers WHERE id = $1", &[id.into()])?;
        }
        store.commit()
    }

    fn renew(&self, store: &mut Store) -> Result<(), LedgerError> {
        if let (ClaimKind::Lease { id, .. }, true) = (&self.kind, store.has_format_2()) {
            let sql =
                "INSERT INTO writers VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET renewed = $4";
            let [days, bytes] = self.asked;
            store.execute(sql, &[id.into(), days.into(), bytes.into(), store.time().into()])?;
        }
        Ok(())
    }
}
