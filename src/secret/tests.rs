use super::*;

fn masker(variables: &[(&str, &str)], page: &str) -> Masker {
    let mut masker = Masker::new(
        &[Regex::new(r"CUST-\d+").unwrap()],
        vec![Arc::new(page.to_owned())],
    );
    masker.add_variables(
        variables
            .iter()
            .map(|(name, value)| (name.into(), value.into())),
    );
    masker
}

fn masked(masker: &Masker, text: &str) -> String {
    let mut text = text.to_owned();
    masker.mask_text(&mut text);
    text
}

#[test]
fn a_name_announces_a_secret_in_its_usual_spellings() {
    for name in [
        "API_KEYS",
        "SSHPASS",
        "GH_TOKEN2",
        "db_password",
        "apiKey",
        "MYSQL_PWD",
    ] {
        assert!(is_secret_name(name), "{name}");
    }
    for name in [
        "PWD",
        "OLDPWD",
        "PATH",
        "MONKEY",
        "KEYBOARD",
        "AUTHOR",
        "GIT_ASKPASS",
    ] {
        assert!(!is_secret_name(name), "{name}");
    }
}

#[test]
fn a_value_is_found_in_every_form() {
    let masker = masker(&[("MY_TOKEN", "k9/Zq!x7 Lm2+Vw8r")], "");
    for (text, expected) in [
        ("is k9/Zq!x7 Lm2+Vw8r.", "is ...."),
        ("?t=k9%2FZq%21x7%20Lm2%2BVw8r&a", "?t=...&a"),
        ("?t=k9%2fZq!x7+Lm2%2bVw8r&a", "?t=...&a"),
        (r#""k9\/Zq\u0021x7 Lm2+Vw8r""#, r#""...""#),
        ("k9/Z\x1b[1mq!x7 Lm2+Vw8r", "..."),
        ("starts k9/Zq!x7 L…", "starts ...…"),
        ("ends *** Lm2+Vw8r", "ends ***..."),
        ("Basic bWU6azkvWnEheDcgTG0yK1Z3OHI=", "Basic ..."),
        ("Basic eDprOS9acSF4NyBMbTIrVnc4cg==", "Basic ..."),
    ] {
        assert_eq!(masked(&masker, text), expected);
    }
}

#[test]
fn each_line_and_each_member_of_a_value_is_found() {
    let masker = masker(
        &[
            ("SIGNING_KEY", "{\nab12cd\n}"),
            ("API_KEYS", "k1-aaaa-1,k2-bbbb-2"),
        ],
        "",
    );
    assert_eq!(
        masked(&masker, "  {\n  ab12cd\n  } k2-bbbb-2"),
        "  {\n  ...\n  } ..."
    );
}

#[test]
fn a_shape_is_enough() {
    let token = ["ghp", "_", &"a1".repeat(18)].concat();
    let frame = |word| format!("-----{word} RSA PRIVATE KEY-----");
    let key = format!(
        "{}\n  TUlJRXZRSUJBREFOQmdr\n  Zz09\n  {}",
        frame("BEGIN"),
        frame("END")
    );
    let masked_key = format!("{}\n  ...\n  ...\n  {}", frame("BEGIN"), frame("END"));
    let in_json = |text: &str| text.replace('\n', "\\n");
    for (text, expected) in [
        (&*token, "ghp_..."),
        (&key, &masked_key),
        (&in_json(&key), &in_json(&masked_key)),
        ("db://me:p@ss@host/x", "db://me:...@host/x"),
        (
            r#"{"access_token": "abcdefg"}"#,
            r#"{"access_token": "..."}"#,
        ),
        ("DB_PASSWORD=hunter22\nPORT=1", "DB_PASSWORD=...\nPORT=1"),
        ("login --password hunter22 -v", "login --password ... -v"),
        ("curl -u me:swordfish x", "curl -u me:... x"),
        (
            "Authorization: Bearer abcdefghij",
            "Authorization: Bearer ...",
        ),
        ("for CUST-4815", "for ..."),
    ] {
        assert_eq!(masked(&masker(&[], ""), text), expected);
    }
}

#[test]
fn what_was_learnt_is_found_without_its_shape() {
    let mut masker = masker(&[], "");
    masker.learn(b"refresh_token=r7Hq2LmZ");
    assert_eq!(masked(&masker, "use r7Hq2LmZ"), "use ...");
}

#[test]
fn ordinary_text_stays() {
    let variables = [
        ("DB_PASSWORD", "test"),
        ("PG_PASSWORD", "postgres"),
        ("PIN_PASS", "1234"),
        ("WORD_PASS", "hunter"),
        ("A_SECRET", "production-7f3a9c"),
        ("PAGE_TOKEN", "shown-on-page-1"),
        ("MAX_TOKENS", "4096"),
        ("KEY_FILE", "/etc/app/key1"),
    ];
    let masker = masker(&variables, "export PAGE_TOKEN=shown-on-page-1");
    for text in [
        "the latest test of postgres in production-like places",
        "51234 hunters, 4096 in /etc/app/key1",
        "token=shown-on-page-1",
        "unexpected token: identifier; password = read_line()",
        "Password: required, password: ${DB_PASSWORD}, token: self.next_token_kind",
        "https://host:8080/a@b and the token 12ab34cd",
    ] {
        assert_eq!(masked(&masker, text), text);
    }
}

/// `@@` marks the secret.
#[test]
fn a_field_counts_where_a_variable_of_its_name_would() {
    let generated = "q7Lm2Vw8rZk4Tn6Xb1Yc";
    for (form, value) in [
        ("DB_PASS=@@", "swordfish"),
        ("export SSHPASS='@@'", "two words"),
        ("MYSQL_PWD=@@", "made-up-1"),
        ("SECRET_KEY_BASE=@@", generated),
        ("STRIPE_KEY=@@", "made-up-key-1"),
        ("API_KEYS=@@", "made-up-1"),
        ("GH_TOKEN2=@@", "made-up-1"),
        (r#"{"auth": "@@"}"#, "made-up-auth-1"),
        (r#"{\"jwt\":\"@@\"}"#, generated),
        ("client-key-data: @@", generated),
        ("/maps?key=@@&q=1", generated),
        ("Server=x;Pwd=@@;Port=1", "made;up1"),
        (r#""client_secret": "@@""#, "/q7Lm2Vw8r/Zk4"),
        ("token=@@", "-q7Lm2Vw8r"),
        ("password: @@", "Tr0ub&dor3,x"),
        ("password: @@", "Summer!Rain"),
        ("?password=@@&user=me", "made-up-1"),
        (r#""password": "@@", "a": "b""#, r#"with \"some\" blanks"#),
        ("machine h login me password @@", "swordfish"),
        ("machine a.b\n  password @@\n", "swordfish"),
        ("Cookie: theme=dark; session=@@; a=1", "made-up-1"),
        ("Set-Cookie: id=@@; Domain=example.com", "made-up-1"),
        ("#HttpOnly_h\tFALSE\t/\tFALSE\t0\tid\t@@\n", "made-up-1"),
        ("https://@@@host/x", generated),
        ("https://@@:@host/x", generated),
        ("db://me:@@@host/x", "pa/ss12"),
    ] {
        assert_eq!(
            masked(&masker(&[], ""), &form.replacen("@@", value, 1)),
            form.replacen("@@", "...", 1)
        );
    }
}

#[test]
fn ordinary_fields_stay() {
    for text in [
        "key: value, primary_key=id, sort_key=created_at_2024, \"Key\": \"photos/2024/a1.jpg\"",
        "public_key: q7Lm2Vw8rZk4Tn6Xb1Yc, cache-key=q7Lm2Vw8rZk4Tn6Xb1Yc, SORT_KEY=created_at",
        "--- PASS: TestParseIPv6Address (0.01s)\nPASS: basic-1.sh",
        "token=sha256sum; secret=base64url; auth: oauth2; max_tokens: 409600",
        "token_type: bearer2x, AUTH_URL=https://a1.example/x, TOKEN_KIND=identifier",
        "PWD=/home/me1, password_file: conf/pw1.txt, PASSWORD=`pw1 get`, ${token:-abc123}",
        r#"read -p "Password: " pw; echo "done"; secret = b64decode("x"); keyboard=us104intl"#,
        "ssh://git@host/x https://myorganization@host/x, a machine without password prompts",
        "key_type == lib.X25519_KEY, NL80211_KEY_MAX = NL80211_KEY_NUM - 1, <code>passphrase</code>",
        r#"node::credentials::HasOnly2Bytes; $last_token = "\"$last_token\""; <b class=token>span12</b>"#,
        "bypass: route66x, Author: ann1990x, --key server1.pem",
    ] {
        assert_eq!(masked(&masker(&[], ""), text), text);
    }
}

#[test]
fn what_a_secret_shares_with_ordinary_text_stays() {
    let variables = [
        ("AUTH_URL", "https://api.example.com/oauth/access_token"),
        ("AUTH_METHOD", "client_credentials"),
        ("CHAT_WEBHOOK", "https://hooks.example/services/made-up-1"),
        ("TOKEN_URL", "https://a.example/t?sig=q7Lm2Vw8rZk4"),
        ("APP_SECRET", "my-project-7f3a9c"),
    ];
    let masker = masker(&variables, "");
    let text = "https://api.example.com/v2 https://apache.org access_token client_credentials \
                https://hooks.example/services/list my-projector";
    assert_eq!(masked(&masker, text), text);
    assert_eq!(
        masked(&masker, "/services/made-up-1 q7Lm2Vw8rZk4 my-project-7f"),
        "/services/... ... ..."
    );
}

#[test]
fn an_environment_file_is_read_as_its_users_write_it() {
    let text = "\u{feff}A=1\r\n# B=2\nexport C = 'x y' # z\nD=\"l1\nl2\"\nE=a#b c # d\nif x\n";
    let read = assignments(text.as_bytes());
    let expected = [("A", "1"), ("C", "x y"), ("D", "l1\nl2"), ("E", "a#b c")];
    assert_eq!(
        read,
        expected.map(|(name, value)| (name.into(), value.into()))
    );
}
