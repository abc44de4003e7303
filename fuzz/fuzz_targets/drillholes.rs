//! Any rows under the three headers end in a layer or in an error. Zero bytes divide the input among the tables.
#![no_main]

const TABLES: [(&str, &str); 3] =
    [("a.csv", "hole,x,y,z\nA,0,0,0\n"), ("b.csv", "hole,at,az,dip\n"), ("c.csv", "hole,from,to,au\n")];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut rows = bytes.split(|&byte| byte == 0);
    let tables = TABLES.map(|(name, header)| (name, [header.as_bytes(), rows.next().unwrap_or_default()].concat()));
    gigacube_fuzz::read("holes.zip", &gigacube_fuzz::zip(tables.iter().map(|(name, text)| (*name, &text[..]))));
});
