//! Counts forwarded calls. A window opens with its first call, and the count restarts when it ends.

use std::sync::Arc;

use serde::Serialize;

use super::store::{Param, Row, Store, Transaction};
use super::{Database, LedgerError, Scope, target_key, time_text};
use crate::config::{Budget, Window};
use crate::gate::{Code, Refusal};

/// The counts that one write transaction has touched.
#[derive(Default)]
pub(super) struct BudgetCounters(Vec<BudgetCounter>);

struct BudgetCounter {
    scope: Arc<Scope>,
    budget: Budget,
    count: Count,
}

#[derive(Clone, Copy, Default)]
struct Count {
    used: i64,
    opened: i64,
}

impl Count {
    fn read(row: &mut Row) -> Result<Self, LedgerError> {
        Ok(Self { used: row.take()?, opened: row.take()? })
    }

    /// Format 1 counted a server with no given name under its program's. Until the server has a count of its own,
    /// it goes on from that one.
    fn load(store: &mut Store, scope: &Scope, window: Window) -> Result<Self, LedgerError> {
        let sql = "SELECT used, opened FROM budgets WHERE target = $1 AND scope = $2 AND period = $3";
        let mut found = None;
        for target in [&scope.key].into_iter().chain((scope.key != scope.target).then_some(&scope.target)) {
            if found.is_none() {
                let key = [target.into(), (&scope.name).into(), window.name().into()];
                found = store.query(sql, &key, Self::read)?.pop();
            }
        }
        Ok(found.unwrap_or_default().at(store.time(), window))
    }

    fn reopens(self, window: Window) -> Option<i64> {
        window.milliseconds().map(|length| self.opened.saturating_add(length))
    }

    fn at(self, time: i64, window: Window) -> Self {
        let has_ended = self.used == 0 || self.reopens(window).is_some_and(|reopens| reopens <= time);
        // A window that opened while the clock was ahead would otherwise last longer by the clock's error.
        if has_ended {
            Self { used: 0, opened: time }
        } else {
            Self { opened: self.opened.min(time), ..self }
        }
    }
}

impl BudgetCounters {
    /// Takes one call from each budget, or refuses and takes from none.
    pub fn spend(
        &mut self,
        store: &mut Store,
        scope: &Arc<Scope>,
        budgets: &[Budget],
    ) -> Result<Result<(), Refusal>, LedgerError> {
        for &budget in budgets {
            let checked = match self.find(scope, budget) {
                Some(counter) => counter.check(store.time()),
                None => {
                    let count = Count::load(store, scope, budget.window)?;
                    self.0
                        .push_mut(BudgetCounter { scope: Arc::clone(scope), budget, count })
                        .check(store.time())
                }
            };
            if checked.is_err() {
                return Ok(checked);
            }
        }
        for &budget in budgets {
            self.find(scope, budget).into_iter().for_each(|counter| counter.count.used += 1);
        }
        Ok(Ok(()))
    }

    /// The count for the budget's window. A caller's roles share it, each with a limit of its own.
    fn find(&mut self, scope: &Scope, budget: Budget) -> Option<&mut BudgetCounter> {
        let is_same = |counter: &&mut BudgetCounter| {
            counter.scope.shares_budget_with(scope) && counter.budget.window == budget.window
        };
        let counter = self.0.iter_mut().find(is_same)?;
        counter.budget = budget;
        Some(counter)
    }

    pub fn save(self, store: &mut Store) -> Result<(), LedgerError> {
        let time = store.time();
        let sql = "INSERT INTO budgets VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                   ON CONFLICT (target, scope, period) DO UPDATE SET allowed = $5, used = $6, opened = $7, updated = $8";
        for BudgetCounter { scope, budget, count } in self.0 {
            let key = [(&scope.key).into(), (&scope.name).into(), budget.window.name().into()];
            let numbers = [scope.is_persistent().into(), budget.calls.into(), count.used, count.opened, time]
                .map(Param::Integer);
            store.execute(sql, &[key.as_slice(), &numbers].concat())?;
        }
        Ok(())
    }
}

impl BudgetCounter {
    fn check(&self, time: i64) -> Result<(), Refusal> {
        let Budget { calls, window } = self.budget;
        if self.count.used < i64::from(calls) {
            return Ok(());
        }
        let refusal = match self.count.reopens(window) {
            Some(reopens) => {
                let (period, at, seconds) =
                    (window.name(), time_text(reopens), (reopens - time + 999) / 1000);
                let reason = format!(
                    "the budget of {calls} calls per {period} is used up. It reopens in {seconds} seconds, at {at}"
                );
                Refusal::new(
                    Code::BudgetExhausted,
                    reason,
                    "Wait until then, or work with the results that you have.",
                )
            }
            None => Refusal::new(
                Code::BudgetExhausted,
                format!("the budget of {calls} calls is used up"),
                "Work with the results that you have, or ask the operator for more.",
            ),
        };
        Err(refusal.with_remedy("a larger --budget, or `readgate budget reset`"))
    }
}

/// One scope's budget for one target, as it stands now.
#[derive(Debug, Serialize)]
pub struct BudgetUse {
    pub target: String,
    /// As in a [`Record`](super::Record).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    pub scope: String,
    /// `total`, `minute`, `hour` or `day`.
    pub window: String,
    pub limit: i64,
    pub used: i64,
    pub remaining: i64,
    pub reopens: Option<String>,
}

impl BudgetUse {
    fn read(row: &mut Row, time: i64) -> Result<Self, LedgerError> {
        let (target, server) = target_key::split(&row.take::<String>()?);
        let (scope, name, limit): (_, String, i64) = (row.take()?, row.take()?, row.take()?);
        let window = name.parse::<Window>().map_err(|_| LedgerError::Unreadable)?;
        let count = Count::read(row)?.at(time, window);
        let reopens = count.reopens(window).filter(|_| count.used > 0).map(time_text);
        Ok(Self {
            target,
            server,
            scope,
            window: name,
            limit,
            used: count.used,
            remaining: (limit - count.used).max(0),
            reopens,
        })
    }
}

fn matches_filter() -> String {
    format!("{} AND scope = coalesce($2, scope)", target_key::has_name(1))
}

impl Database {
    /// Whether the budgets have room for one more call. Spends nothing.
    pub async fn try_budget(&self, scope: &Arc<Scope>, budgets: &[Budget]) -> Result<(), Refusal> {
        let (scope, budgets) = (Arc::clone(scope), budgets.to_vec());
        self.run(Transaction::Read, move |store| BudgetCounters::default().spend(store, &scope, &budgets))
            .await?
    }

    pub async fn calls_left(&self, scope: &Arc<Scope>, budget: Budget) -> Result<i64, LedgerError> {
        let scope = Arc::clone(scope);
        let count =
            self.run(Transaction::Read, move |store| Count::load(store, &scope, budget.window)).await?;
        Ok((i64::from(budget.calls) - count.used).max(0))
    }

    /// The budgets that have been used. `None` matches every target or scope.
    pub async fn budgets(
        &self,
        target: Option<&str>,
        scope: Option<&str>,
    ) -> Result<Vec<BudgetUse>, LedgerError> {
        let sql = format!(
            "SELECT target, scope, period, allowed, used, opened FROM budgets WHERE {} ORDER BY 1, 2, 3",
            matches_filter()
        );
        let filter = [target, scope].map(|name| name.map(str::to_owned));
        self.run(Transaction::Read, move |store| {
            let time = store.time();
            store.query(&sql, &filter.each_ref().map(|name| name.as_ref().into()), |row| {
                BudgetUse::read(row, time)
            })
        })
        .await
    }

    /// Refills the matching budgets, and returns how many there were.
    pub async fn reset_budgets(&self, target: Option<&str>, scope: Option<&str>) -> Result<u64, LedgerError> {
        let sql = format!("UPDATE budgets SET used = 0 WHERE {}", matches_filter());
        self.change(&sql, &[target.into(), scope.into()]).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_reopens_at_its_end_and_a_total_never() {
        let spent = Count { used: 3, opened: 1_000 };
        assert_eq!(spent.at(60_999, Window::Minute).used, 3);
        assert_eq!(
            (spent.at(61_000, Window::Minute).used, spent.at(61_000, Window::Minute).opened),
            (0, 61_000)
        );
        assert_eq!(spent.at(i64::MAX, Window::Total).used, 3);
    }

    #[test]
    fn a_window_that_opened_in_the_future_keeps_its_count_for_one_length() {
        let corrected = Count { used: 3, opened: 86_400_000 }.at(1_000, Window::Minute);
        assert_eq!((corrected.used, corrected.reopens(Window::Minute)), (3, Some(61_000)));
    }
}
