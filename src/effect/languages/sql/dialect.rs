//! sqlparser's dialects, with more syntax accepted and a limit on the parser's steps.

use std::any::TypeId;
use std::cell::Cell;

use sqlparser::ast::{DataType, Expr};
use sqlparser::dialect::{self, Dialect, Precedence};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};

use crate::config::SqlDialect;

/// An ordinary query takes about three steps a token. Backtracking can take any number.
const STEPS_PER_TOKEN: usize = 16;
const FREE_STEPS: usize = 2_000;

#[derive(Debug)]
pub struct MeteredDialect {
    inner: &'static dyn Dialect,
    steps_left: Cell<usize>,
}

type ParseHook<T> = Option<Result<T, ParserError>>;

impl MeteredDialect {
    pub fn new(dialect: SqlDialect, tokens: usize) -> Self {
        let inner: &dyn Dialect = match dialect {
            SqlDialect::Postgres => &dialect::PostgreSqlDialect {},
            SqlDialect::Mysql => &dialect::MySqlDialect {},
            SqlDialect::Sqlite => &dialect::SQLiteDialect {},
            SqlDialect::Duckdb => &dialect::DuckDbDialect,
            SqlDialect::Mssql => &dialect::MsSqlDialect {},
            SqlDialect::Snowflake => &dialect::SnowflakeDialect,
            SqlDialect::Bigquery => &dialect::BigQueryDialect,
            SqlDialect::Clickhouse => &dialect::ClickHouseDialect {},
        };
        Self { inner, steps_left: Cell::new(FREE_STEPS + tokens * STEPS_PER_TOKEN) }
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left.get() == 0
    }

    /// Counts a step. The error is the one from which the parser does not backtrack.
    fn step<T>(&self) -> ParseHook<T> {
        self.steps_left.set(self.steps_left.get().saturating_sub(1));
        self.is_spent().then_some(Err(ParserError::RecursionLimitExceeded))
    }
}

/// Syntax that is taken in every dialect. An engine that lacks it reports the error itself.
macro_rules! always {
    ($($feature:ident)*) => { $(fn $feature(&self) -> bool { true })* };
}

/// Syntax that would change how another dialect's queries are read.
macro_rules! inherited {
    ($($feature:ident)*) => { $(fn $feature(&self) -> bool { self.inner.$feature() })* };
}

impl Dialect for MeteredDialect {
    always! {
        allow_extract_custom allow_extract_single_quotes supports_aggregate_order_by_with_empty_args
        supports_aliased_function_args supports_bitwise_shift_operators supports_comma_separated_trim
        supports_cte_materialization supports_filter_during_aggregation supports_group_by_expr
        supports_group_by_with_modifier supports_in_empty_list supports_limit_comma supports_notnull_operator
        supports_left_associative_joins_without_parens supports_match_against supports_order_by_all
        supports_named_fn_args_with_assignment_operator supports_parens_around_table_factor
        supports_select_wildcard_replace supports_string_literal_concatenation supports_try_convert
        supports_window_clause_named_window_reference supports_window_function_null_treatment_arg
    }

    inherited! {
        convert_type_before_value require_interval_qualifier support_map_literal_syntax
        supports_array_element_not_null supports_array_join_syntax supports_array_typedef_with_brackets
        supports_array_typedef_with_parentheses supports_array_typedef_without_element_type
        supports_binary_kw_as_cast supports_boolean_literals supports_cast_empty_data_type_to_unspecified
        supports_comma_join_constraint supports_comparison_in_between_low_bound supports_connect_by
        supports_cross_join_constraint supports_data_type_signed_suffix supports_dictionary_syntax
        supports_empty_projections supports_eq_alias_assignment supports_extract_comma_syntax
        supports_factorial_operator supports_from_first_select supports_from_trailing_commas
        supports_geometric_types supports_global_in supports_in_table_expression
        supports_in_unparenthesized_expr supports_indexed_by supports_interpolate supports_interval_options
        supports_is_operator supports_lambda_functions supports_limit_by supports_map_typedef_with_parentheses
        supports_match_recognize supports_named_fn_args_with_colon_operator
        supports_named_fn_args_with_eq_operator supports_named_fn_args_with_expr_name
        supports_named_fn_args_with_rarrow_operator supports_object_name_double_dot_notation
        supports_order_by_using_operator supports_outer_join_operator supports_over_keyword_as_column_alias
        supports_partiql supports_pipe_operator supports_prewhere supports_projection_trailing_commas
        supports_select_expr_star supports_select_format supports_select_modifiers
        supports_select_wildcard_except supports_select_wildcard_exclude supports_select_wildcard_ilike
        supports_select_wildcard_rename supports_select_wildcard_with_alias supports_semantic_view_table_factor
        supports_settings
        supports_struct_literal supports_subquery_as_function_arg supports_table_hints
        supports_table_inheritance_markers supports_table_partitions supports_table_versioning
        supports_trailing_commas supports_tuple_element_access supports_values_as_table_factor
        supports_with_fill supports_within_after_array_aggregation supports_xml_expressions
    }

    fn dialect(&self) -> TypeId {
        self.inner.dialect()
    }

    fn is_identifier_start(&self, character: char) -> bool {
        self.inner.is_identifier_start(character)
    }

    fn is_identifier_part(&self, character: char) -> bool {
        self.inner.is_identifier_part(character)
    }

    fn parse_prefix(&self, parser: &mut Parser) -> ParseHook<Expr> {
        self.step().or_else(|| self.inner.parse_prefix(parser))
    }

    fn parse_infix(&self, parser: &mut Parser, left: &Expr, precedence: u8) -> ParseHook<Expr> {
        self.inner.parse_infix(parser, left, precedence)
    }

    fn parse_data_type(&self, parser: &mut Parser) -> ParseHook<DataType> {
        self.step().or_else(|| self.inner.parse_data_type(parser))
    }

    fn get_next_precedence(&self, parser: &Parser) -> ParseHook<u8> {
        self.step().or_else(|| self.inner.get_next_precedence(parser))
    }

    /// Asked once for each attempt at a query, so it counts those.
    fn prec_unknown(&self) -> u8 {
        self.step::<()>();
        self.inner.prec_unknown()
    }

    fn prec_value(&self, precedence: Precedence) -> u8 {
        self.inner.prec_value(precedence)
    }

    fn between_low_bound_precedence(&self) -> u8 {
        self.inner.between_low_bound_precedence()
    }

    fn is_interval_qualifier(&self, keyword: Keyword) -> bool {
        self.inner.is_interval_qualifier(keyword)
    }

    fn is_reserved_for_identifier(&self, keyword: Keyword) -> bool {
        self.inner.is_reserved_for_identifier(keyword)
    }

    fn is_custom_type_typed_string(&self, keyword: Keyword, qualified: bool) -> bool {
        self.inner.is_custom_type_typed_string(keyword, qualified)
    }

    fn get_reserved_keywords_for_select_item_operator(&self) -> &[Keyword] {
        self.inner.get_reserved_keywords_for_select_item_operator()
    }

    fn supports_string_literal_column_alias(&self, explicit: bool) -> bool {
        self.inner.supports_string_literal_column_alias(explicit)
    }

    fn is_column_alias(&self, keyword: &Keyword, parser: &mut Parser) -> bool {
        self.inner.is_column_alias(keyword, parser)
    }

    fn is_select_item_alias(&self, explicit: bool, keyword: &Keyword, parser: &mut Parser) -> bool {
        self.inner.is_select_item_alias(explicit, keyword, parser)
    }

    fn is_table_factor(&self, keyword: &Keyword, parser: &mut Parser) -> bool {
        self.inner.is_table_factor(keyword, parser)
    }

    fn is_table_factor_alias(&self, explicit: bool, keyword: &Keyword, parser: &mut Parser) -> bool {
        self.inner.is_table_factor_alias(explicit, keyword, parser)
    }
}
