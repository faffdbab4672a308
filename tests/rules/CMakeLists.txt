claro_test(rules_tests DEPENDS claro_rules)
