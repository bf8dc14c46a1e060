
-- The one call of each tool that a person has approved as its worked example. It is a copy, so retention leaves it.
CREATE TABLE examples (
    target         TEXT NOT NULL,
    tool           TEXT NOT NULL,
    observation_id TEXT NOT NULL,
    -- The digest of the tool's schemas at the time of the call.
    schema_digest  TEXT NOT NULL,
    input          TEXT NOT NULL,
    output         TEXT NOT NULL,
    truncated      BIGINT NOT NULL,
    verified       BIGINT NOT NULL,
    PRIMARY KEY (target, tool)
);
