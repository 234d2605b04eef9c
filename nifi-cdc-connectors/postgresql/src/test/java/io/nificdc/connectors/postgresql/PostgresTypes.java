package io.nificdc.connectors.postgresql;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Types, each with up to eight awkward values as SQL. */
final class PostgresTypes {
    static final String DEFINITIONS =
            "CREATE TYPE mood AS ENUM ('sad', 'it''s ok'); CREATE DOMAIN cents AS numeric(9, 2); CREATE DOMAIN small_cents AS cents; CREATE TYPE pair AS (a int, b mood)";

    static final NavigableMap<String, List<String>> VALUES = """
    boolean          | true; false
    smallint         | -32768; 32767
    int              | -2147483648; 0; 2147483647
    bigint           | '-9223372036854775808'; 9223372036854775807
    oid              | 4294967295
    real             | 0.1; '1e-45'; '3.4028235e38'; 'NaN'; '-Infinity'
    float8           | 0.1; '5e-324'; '1.7976931348623157e308'; 'Infinity'; 0.30000000000000004
    numeric(12, 2)   | -0.01; 9999999999.99; 'NaN'; 0
    numeric(38, 10)  | -9999999999999999999999999999.9999999999; 0.0000000001; 99999999.9999999999
    numeric(50, 5)   | 1e44; 'NaN'
    numeric          | 1.500; 'NaN'; 1e-100; -1e100
    money            | -92233720368547758.08; 92233720368547758.07; 0.01; -1234.5
    text             | ''; E'a\\tb\\nc\\rd\\\\e\\bf\\fg' || chr(11); '\\N'; '\\.'; 'ğ😀'; 'N'
    varchar(5)       | 'ab  '
    char(4)          | 'a'; ''
    bytea            | ''; '\\x00ff5c0a09'
    json             | '{"b": 1,  "a": [1.50, null]}'; 'null'; E'"a\\\\tb"'; E'[\\n1]'
    jsonb            | '{"b": 1e30, "a": "ğ"}'; 'null'; '12345678901234567890.123456789012345678901'
    uuid             | 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'
    date             | '1582-10-10'; '0001-01-01'; '0001-12-31 BC'; '4713-01-01 BC'; '5874897-12-31'; 'infinity'; '-infinity'
    time             | '00:00'; '24:00'; '23:59:59.999999'; '01:02:03.04'
    timetz           | '24:00+15:59'; '01:02:03.5-03:30'
    timestamp        | '1969-12-31 23:59:59.999999'; '4713-01-01 12:00:00.5 BC'; '10000-01-01'; '294246-12-31 01:00'; 'infinity'; '-infinity'
    timestamptz      | '2026-03-29 02:30+02'; '1883-01-01 00:00-07:52:58'; '0044-03-15 12:00:00.25+00 BC'; 'infinity'
    interval         | '-178000000 years'; '1 mon -1 day 00:00:00.000001'
    bit(3)           | B'101'
    inet             | '192.0.2.1'; '2001:db8::/32'
    point            | '(0.1,-2)'
    tsvector         | 'a fat cat'
    int[]            | '{}'; '{{1,NULL},{3,4}}'; '[0:0]={7}'
    text[]           | ARRAY['a"b', NULL, 'NULL', '\\']
    timestamptz[]    | '{2020-01-01 05:45+05:45}'
    mood             | 'sad'; 'it''s ok'
    mood[]           | '{sad}'
    small_cents      | 1.5; -3
    pair             | ROW(1, 'sad'); ROW(NULL, NULL)
    int4range        | 'empty'; '(1,5]'; '(,)'
    tstzrange        | '[2020-01-01+03,infinity)'
    """.lines()
            .map(line -> line.split(" +\\| ", 2))
            .collect(toMap(line -> line[0], line -> List.of(line[1].split("; ")), (one, other) -> one, TreeMap::new));

    private PostgresTypes() {}
}
