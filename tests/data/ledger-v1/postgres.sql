-- The rows of sqlite.db, in the tables of format version 1.
CREATE SCHEMA readgate;
CREATE TABLE runs (
    id              TEXT PRIMARY KEY,
    started         BIGINT NOT NULL,
    anchor_position BIGINT NOT NULL,
    anchor_hash     BYTEA NOT NULL,
    end_position    BIGINT
);
CREATE TABLE entries (
    run      TEXT NOT NULL,
    hash     BYTEA NOT NULL,
    position BIGINT NOT NULL,
    time     BIGINT NOT NULL,
    seq      BIGINT PRIMARY KEY,
    kind     TEXT NOT NULL,
    target   TEXT NOT NULL,
    scope    TEXT NOT NULL,
    subject  TEXT NOT NULL,
    code     TEXT,
    detail   TEXT NOT NULL
);
CREATE TABLE outcomes (
    run      TEXT NOT NULL,
    hash     BYTEA NOT NULL,
    position BIGINT NOT NULL,
    time     BIGINT NOT NULL,
    seq      BIGINT PRIMARY KEY,
    code     TEXT,
    detail   TEXT NOT NULL,
    terms    BYTEA,
    data     TEXT
);
CREATE TABLE pruned (through BIGINT NOT NULL);
INSERT INTO pruned VALUES (0);
CREATE TABLE budgets (
    target  TEXT NOT NULL,
    scope   TEXT NOT NULL,
    period  TEXT NOT NULL,
    lasting BIGINT NOT NULL,
    allowed BIGINT NOT NULL,
    used    BIGINT NOT NULL,
    opened  BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    PRIMARY KEY (target, scope, period)
);
CREATE TABLE pins (
    target      TEXT NOT NULL,
    subject     TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    definition  TEXT NOT NULL,
    is_new      BIGINT NOT NULL,
    changed_to  TEXT,
    PRIMARY KEY (target, subject)
);
CREATE TABLE examples (
    target         TEXT NOT NULL,
    tool           TEXT NOT NULL,
    observation_id TEXT NOT NULL,
    schema_digest  TEXT NOT NULL,
    input          TEXT NOT NULL,
    output         TEXT NOT NULL,
    truncated      BIGINT NOT NULL,
    verified       BIGINT NOT NULL,
    PRIMARY KEY (target, tool)
);
CREATE TABLE format (version BIGINT NOT NULL);
INSERT INTO format VALUES (1);
INSERT INTO runs VALUES ('85fae875eb3b67d6', 1798183300732, 0, '\x78a127de8b8b7edd96917efeae3ab22db224908896212e38c4418cf19d1c47f3', 1);
INSERT INTO runs VALUES ('5e244d146e1fc19c', 1798183300823, 0, '\x12c656e4d8cc42d30bf758b9b70e164b69c53c0625839791be17412644a05b65', 2);
INSERT INTO runs VALUES ('f88e336ff5b4ebe7', 1798183300909, 0, '\x1a404590c95c1feea10feea0274383f1907928ad3027af5be505c2d72135e910', 2);
INSERT INTO runs VALUES ('9ccd523b291a5ca4', 1798183301005, 0, '\xb2a1fd89751905318315de2149f4c068504d13112740a4dfba285207e026219d', 1);
INSERT INTO runs VALUES ('466c652c4eabe565', 1798183301125, 0, '\x8c44a7e62d5542d61cbe25967df859741dc70a44aa96d32c3dd55e12e04ed549', 2);
INSERT INTO entries VALUES ('85fae875eb3b67d6', '\x4710fb965a255bb91d0c392e94c035da3c5198c1a73dfa018ac96fb13b4bd5f9', 1, 1798183300732, 1, 'pins_accepted', 'shop', 'desk', 'shop', NULL, '{"tools":6}');
INSERT INTO entries VALUES ('5e244d146e1fc19c', '\xbb0afc365e6d44448f720a59a97dbfc62912160326f0207ad8b6f36ca9a387b4', 1, 1798183300823, 2, 'call', 'shop', 'desk', 'list_items', NULL, '{"arguments":{"page":1},"schema":"c6ec2a89dc85c40f","reason":"its name has the read verb `list`"}');
INSERT INTO entries VALUES ('f88e336ff5b4ebe7', '\x109e6a4cff0c4d7f1f79e595f28e83e98be9172de8533c45097c4848295c3ec8', 1, 1798183300909, 3, 'call', 'shop', 'desk', 'get_item', NULL, '{"arguments":{"item_id":"itm-1"},"provenance":[{"json_pointer":"/item_id","source":{"kind":"observed","observation_id":"obs-2-bb0afc36","json_pointer":"/items/0/id","tool":"list_items"},"cited":false,"verified":true}],"schema":"c6ec2a89dc85c40f","reason":"its name has the read verb `get`"}');
INSERT INTO entries VALUES ('9ccd523b291a5ca4', '\x61e6a64464bffe936c1ef4678ad7b9fe8e4fe9326f2f33a75d2c4e34ee40c4af', 1, 1798183301005, 4, 'call', 'shop', 'desk', 'delete_item', 'destructive', '{"arguments":{"item_id":"itm-1"},"reason":"this tool can write: its name has the destructive verb `delete`","remedy":"--allow delete_item"}');
INSERT INTO entries VALUES ('466c652c4eabe565', '\x4394e84b507b1887afb3d2b575681c9d63c0fefc3631c28c3c08409d428856d2', 1, 1798183301125, 5, 'call', 'shop', 'desk', 'get_order', NULL, '{"arguments":{"order_id":7},"provenance":[{"json_pointer":"/order_id","source":{"kind":"unobserved"},"cited":false,"verified":false}],"schema":"c6ec2a89dc85c40f","reason":"its name has the read verb `get`"}');
INSERT INTO outcomes VALUES ('5e244d146e1fc19c', '\x0133f782fdffcb1f1ff249c37cdd0b8e9cc483374a8770944287debba24107f9', 2, 1798183300832, 2, NULL, '{"duration_us":3116,"observed":true}', '\x0afb5c6eb7ae8e880afb5f6eb7ae93a140b4f66f3714314840b4f96f37143661', '{"items":[{"id":"itm-1","order_id":41},{"id":"itm-2","order_id":42}]}');
INSERT INTO outcomes VALUES ('f88e336ff5b4ebe7', '\x8f8104001fa4f9ce2ae6336e47e09167265feb1bc0b10862e84809d2e557ac86', 2, 1798183300913, 3, NULL, '{"duration_us":977,"observed":true}', '\x0a3a0d6eb70aa96c', '"ok"');
INSERT INTO outcomes VALUES ('466c652c4eabe565', '\x9478d6340a04bb6fb63bf22cf9981741bc4685bb7c62942cece8580cc0e83cd3', 2, 1798183301132, 5, 'tool_error', '{"duration_us":1566,"observed":true,"reason":"no such order"}', '\x280486e7d96587dc', '"no such order"');
INSERT INTO budgets VALUES ('shop', 'desk', 'total', 1, 5, 3, 1798183300823, 1798183301125);
INSERT INTO pins VALUES ('shop', 'instructions', 'sha256:5f602f4208c9dd4aa284b56a0f5b9ecbef45d264b04853b959c16baf46f39af8', '"A server for tests."', 0, NULL);
INSERT INTO pins VALUES ('shop', 'tools/delete_item', 'sha256:440e65651b1a9d5a78d074df8892d738578e30ebf2908b54128d6dae2d2244aa', '{"inputSchema":{"type":"object"},"name":"delete_item"}', 0, NULL);
INSERT INTO pins VALUES ('shop', 'tools/echo_search', 'sha256:d65bac89433441dcbb9cef2a17a3386b7591c8282ee189c47764f203ccfa2c33', '{"inputSchema":{"type":"object"},"name":"echo_search"}', 0, NULL);
INSERT INTO pins VALUES ('shop', 'tools/get_item', 'sha256:25f5b0cae233fb69d3a2c93080b02695324bb64b6a3d1f74e6aaf81b253623ee', '{"inputSchema":{"type":"object"},"name":"get_item"}', 0, NULL);
INSERT INTO pins VALUES ('shop', 'tools/get_order', 'sha256:53a1bd8d521a98f1d95ef4e98e86382355b6f5cde3bfddb35df18b81458d3880', '{"inputSchema":{"type":"object"},"name":"get_order"}', 0, NULL);
INSERT INTO pins VALUES ('shop', 'tools/get_page', 'sha256:2f7ba6f9fb360e2e85f01fd321efaf0a6b6c3a4a6adbb0ebe3eaa9cd53361daf', '{"inputSchema":{"type":"object"},"name":"get_page"}', 0, NULL);
INSERT INTO pins VALUES ('shop', 'tools/list_items', 'sha256:d22bd95b533530f4e863b73b95e48f633d57e2be03feda43eea83e537707f3c3', '{"inputSchema":{"type":"object"},"name":"list_items"}', 0, NULL);
INSERT INTO examples VALUES ('shop', 'list_items', 'obs-2-bb0afc36', 'c6ec2a89dc85c40f', '{"page":1}', '{"items":[{"id":"itm-1","order_id":41},{"id":"itm-2","order_id":42}]}', 0, 1798183301162);
