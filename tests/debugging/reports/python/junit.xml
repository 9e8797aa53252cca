<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="2" skipped="1" tests="6" time="0.199" timestamp="2027-01-08T11:22:01.868722+00:00"><testcase classname="tests.test_cart" name="test_share[a.b|2]" time="0.006" /><testcase classname="tests.test_cart" name="test_share[0]" time="0.002"><failure message="ZeroDivisionError: division by zero">count = 0

    @pytest.mark.parametrize("count", [2, 0], ids=["a.b|2", "0"])
    def test_share(count):
&gt;       assert cart.compute_share(4, count) == 2
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^

tests/test_cart.py:18: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

total = 4, count = 0

    def compute_share(total, count):
        if total &lt; 0:
            return 0
&gt;       return total / count
               ^^^^^^^^^^^^^
E       ZeroDivisionError: division by zero

shop/cart.py:4: ZeroDivisionError</failure></testcase><testcase classname="tests.test_cart.TestCart" name="test_negative" time="0.003"><failure message="assert 0 == -1&#10; +  where 0 = &lt;function compute_share at 0x7f73b66d59b0&gt;(-1, 1)&#10; +    where &lt;function compute_share at 0x7f73b66d59b0&gt; = cart.compute_share">self = &lt;test_cart.TestCart object at 0x7f73b6534a50&gt;, items = []

    def test_negative(self, items):
&gt;       assert cart.compute_share(-1, 1) == -1
E       assert 0 == -1
E        +  where 0 = &lt;function compute_share at 0x7f73b66d59b0&gt;(-1, 1)
E        +    where &lt;function compute_share at 0x7f73b66d59b0&gt; = cart.compute_share

tests/test_cart.py:22: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_setup_error" time="0.002"><error message="failed on setup with &quot;KeyError: 'free'&quot;">text = 'free'

    def parse_price(text):
        try:
&gt;           return int(text)
                   ^^^^^^^^^
E           ValueError: invalid literal for int() with base 10: 'free'

shop/cart.py:9: ValueError

The above exception was the direct cause of the following exception:

    @pytest.fixture
    def price():
&gt;       return cart.parse_price("free")
               ^^^^^^^^^^^^^^^^^^^^^^^^

tests/test_cart.py:14: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

text = 'free'

    def parse_price(text):
        try:
            return int(text)
        except ValueError as error:
&gt;           raise KeyError(text) from error
E           KeyError: 'free'

shop/cart.py:11: KeyError</error></testcase><testcase classname="tests.test_cart" name="test_flaky" time="0.002" /><testcase classname="tests.test_cart" name="test_flaky" time="0.001" /><testcase classname="tests.test_cart" name="test_skipped" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/project/tests/test_cart.py:32: unconditional skip</skipped></testcase></testsuite></testsuites>