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
        ("Basic bWU6azkvWnEheDcgTG0yK1Z3OHI=", "Basic ...="),
        ("Basic eDprOS9acSF4NyBMbTIrVnc4cg==", "Basic ...=="),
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
