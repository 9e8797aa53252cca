<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="2" skipped="1" tests="6" time="0.213" timestamp="2027-01-08T11:22:02.840613+00:00"><testcase classname="tests.test_cart" name="test_share[a.b|2]" time="0.006" /><testcase classname="tests.test_cart" name="test_share[0]" time="0.002"><failure message="ZeroDivisionError: division by zero">tests/test_cart.py:18: in test_share
    assert cart.compute_share(4, count) == 2
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
shop/cart.py:4: in compute_share
    return total / count
           ^^^^^^^^^^^^^
E   ZeroDivisionError: division by zero</failure></testcase><testcase classname="tests.test_cart.TestCart" name="test_negative" time="0.004"><failure message="assert 0 == -1&#10; +  where 0 = &lt;function compute_share at 0x7f299f6e99b0&gt;(-1, 1)&#10; +    where &lt;function compute_share at 0x7f299f6e99b0&gt; = cart.compute_share">tests/test_cart.py:22: in test_negative
    assert cart.compute_share(-1, 1) == -1
E   assert 0 == -1
E    +  where 0 = &lt;function compute_share at 0x7f299f6e99b0&gt;(-1, 1)
E    +    where &lt;function compute_share at 0x7f299f6e99b0&gt; = cart.compute_share</failure></testcase><testcase classname="tests.test_cart" name="test_setup_error" time="0.006"><error message="failed on setup with &quot;KeyError: 'free'&quot;">shop/cart.py:9: in parse_price
    return int(text)
           ^^^^^^^^^
E   ValueError: invalid literal for int() with base 10: 'free'

The above exception was the direct cause of the following exception:
tests/test_cart.py:14: in price
    return cart.parse_price("free")
           ^^^^^^^^^^^^^^^^^^^^^^^^
shop/cart.py:11: in parse_price
    raise KeyError(text) from error
E   KeyError: 'free'</error></testcase><testcase classname="tests.test_cart" name="test_flaky" time="0.002" /><testcase classname="tests.test_cart" name="test_flaky" time="0.001" /><testcase classname="tests.test_cart" name="test_skipped" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/project/tests/test_cart.py:32: unconditional skip</skipped></testcase></testsuite></testsuites>