#!/bin/bash
# Regenerate the reports in this directory with the real tools: bash generate.sh [python] [c] [java] [jest]
# Needs pytest, pytest-cov, pytest-rerunfailures, gcovr, jest and jest-junit on PATH, and Debian's gcc, lcov,
# default-jdk, maven, junit4, libjacoco-java and libsurefire-java.
set -u
output_directory=$(dirname "$(realpath "$0")")
build_directory=$(mktemp -d)
trap 'rm -rf "$build_directory"' EXIT

generate_python() {
    mkdir -p shop tests out/lcov out/cobertura
    touch shop/__init__.py
    cat > shop/cart.py <<'END'
def compute_share(total, count):
    if total < 0:
        return 0
    return total / count


def parse_price(text):
    try:
        return int(text)
    except ValueError as error:
        raise KeyError(text) from error


def open_cart():
    return []


def close_cart(cart):
    cart.clear()
END
    cat > tests/test_cart.py <<'END'
import pytest
from shop import cart

attempts = []

@pytest.fixture
def items():
    items = cart.open_cart()
    yield items
    cart.close_cart(items)

@pytest.fixture
def price():
    return cart.parse_price("free")

@pytest.mark.parametrize("count", [2, 0], ids=["a.b|2", "0"])
def test_share(count):
    assert cart.compute_share(4, count) == 2

class TestCart:
    def test_negative(self, items):
        assert cart.compute_share(-1, 1) == -1

def test_setup_error(price):
    pass

@pytest.mark.flaky(reruns=1)
def test_flaky():
    attempts.append(cart.parse_price("1"))
    assert len(attempts) > 1

@pytest.mark.skip
def test_skipped():
    pass
END
    export PYTHONPATH=. PYTEST_ADDOPTS="-p no:cacheprovider --rootdir=."
    printf '[run]\nrelative_files = true\n' > .coveragerc
    COVERAGE_CORE=sysmon COVERAGE_FILE=out/sysmon-arcs.coverage pytest --cov=. --cov-branch --cov-context=test
    COVERAGE_CORE=sysmon COVERAGE_FILE=out/sysmon-lines.coverage pytest --cov=. --cov-context=test
    export COVERAGE_CORE=ctrace
    COVERAGE_FILE=out/arcs.coverage pytest --cov=. --cov-branch --cov-context=test --junitxml=out/junit.xml
    COVERAGE_FILE=out/lines.coverage pytest --cov=. --cov-context=test --tb=short --junitxml=out/junit-short.xml
    pytest --tb=native -o junit_family=xunit1 --junitxml=out/junit-native.xml
    for name in test_negative test_setup_error test_flaky; do
        coverage run --branch --source=. -m pytest -k $name
        coverage lcov -o out/lcov/$name.info
        coverage xml -o out/cobertura/$name.xml
    done
    echo 'dynamic_context = test_function' >> .coveragerc
    COVERAGE_FILE=out/functions.coverage coverage run --source=. -m pytest
    gzip -n out/*.coverage
}

generate_c() {
    mkdir -p out/gcov out/lcov out/cobertura
    cat > sum.c <<'END'
int main(int argc, char **argv) {
  int sum = 0;
  for (int i = 0; i < argc; i++)
    sum += i;
  if (sum > 2)
    return 3;
  return 0;
}
END
    gcc --coverage sum.c -o sum
    for command in "short" "long a b c"; do
        read -r name arguments <<< "$command"
        ./sum $arguments
        gcov --json-format --branch-probabilities --stdout sum.gcda > out/gcov/$name.gcov.json
        lcov --rc lcov_branch_coverage=1 --capture -d . --test-name $name -o out/lcov/$name.info
        gcovr --cobertura-pretty -o out/cobertura/$name.xml
        rm sum.gcda
    done
    lcov --rc lcov_branch_coverage=1 -a out/lcov/short.info -a out/lcov/long.info -o out/all.info
}

generate_java() {
    mkdir -p target/classes target/test-classes out/jacoco out/surefire
    cat > Cart.java <<'END'
package shop;
public class Cart {
    public static int computeShare(int total, int count) {
        if (total < 0)
            return 0;
        return total / count;
    }
    public static int parsePrice(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException error) {
            throw new IllegalStateException("no price", error);
        }
    }
}
END
    cat > CartTest.java <<'END'
package shop;
import org.junit.*;
public class CartTest {
    static int attempts;
    @Test public void testShare() { Assert.assertEquals(2, Cart.computeShare(4, 2)); }
    @Test public void testZero() { Cart.computeShare(4, 0); }
    @Test public void testNegative() { Assert.assertEquals(-1, Cart.computeShare(-1, 1)); }
    @Test public void testPrice() { Cart.parsePrice("free"); }
    @Test public void testFlaky() { Assert.assertTrue(Cart.parsePrice("1") + attempts++ > 1); }
    @Test @Ignore public void testSkipped() {}
}
END
    # Debian's JaCoCo has no command line, so this instruments the class and writes the report through its API.
    cat > Report.java <<'END'
import java.io.*;
import java.nio.file.*;
import org.jacoco.core.analysis.*;
import org.jacoco.core.data.*;
import org.jacoco.core.runtime.*;
public class Report extends ClassLoader {
    public static void main(String[] names) throws Exception {
        var runtime = new LoggerRuntime();
        var data = new RuntimeData();
        runtime.startup(data);
        byte[] cart = Files.readAllBytes(Path.of("target/classes/shop/Cart.class"));
        byte[] instrumented = new org.jacoco.core.instr.Instrumenter(runtime).instrument(cart, "Cart");
        byte[] tests = Files.readAllBytes(Path.of("target/test-classes/shop/CartTest.class"));
        var loader = new Report();
        loader.defineClass(null, instrumented, 0, instrumented.length);
        var testClass = loader.defineClass(null, tests, 0, tests.length);
        for (String name : names) {
            new org.junit.runner.JUnitCore().run(org.junit.runner.Request.method(testClass, name));
            var store = new ExecutionDataStore();
            var sessions = new SessionInfoStore();
            data.collect(store, sessions, false);
            var builder = new CoverageBuilder();
            new Analyzer(store, builder).analyzeClass(cart, "Cart");
            var stream = new FileOutputStream("out/jacoco/shop.CartTest." + name + ".xml");
            var visitor = new org.jacoco.report.xml.XMLFormatter().createVisitor(stream);
            visitor.visitInfo(sessions.getInfos(), store.getContents());
            visitor.visitBundle(builder.getBundle("shop"), null);
            visitor.visitEnd();
            data.reset();
        }
    }
}
END
    cat > pom.xml <<'END'
<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
</project>
END
    classpath=$(printf '/usr/share/java/%s.jar:' junit4 hamcrest org.jacoco.core org.jacoco.report asm-all)
    javac --release 11 -d target/classes Cart.java
    javac --release 11 -d target/test-classes -cp "$classpath"target/classes CartTest.java
    java -cp "$classpath" Report.java testShare testZero testNegative testPrice testFlaky
    cp -rL /usr/share/maven-repo repository
    mvn --offline -Dmaven.repo.local=repository -DtrimStackTrace=false -Dsurefire.rerunFailingTestsCount=1 \
        org.apache.maven.plugins:maven-surefire-plugin:2.22.3:test
    sed '/<properties>/,/<\/properties>/d; /at org\.apache\.maven/d; /at org\.junit\.runners/d' \
        target/surefire-reports/TEST-shop.CartTest.xml > out/surefire/TEST-shop.CartTest.xml
}

generate_jest() {
    echo '{}' > package.json
    cat > cart.js <<'END'
exports.countItems = function countItems(cart) {
  if (cart === 0) return 0;
  return cart.items.length;
};
END
    cat > cart.test.js <<'END'
const { countItems } = require("./cart");
describe("cart", () => {
  test("counts items", () => expect(countItems({ items: [1] })).toBe(1));
  test("accepts null", () => expect(countItems({})).toBe(0));
  test("counts zero", () => expect(countItems(0)).toBe(1));
  test.skip("is skipped", () => {});
});
END
    JEST_JUNIT_OUTPUT_DIR=out jest --reporters="$(dirname "$(command -v jest)")/../jest-junit"
    for name in "counts items" "accepts null" "counts zero"; do
        jest -t "$name" --coverage --coverageReporters=lcovonly --coverageDirectory="out/lcov/cart_${name// /_}"
    done
    sed -i "s|$(realpath "$(dirname "$(command -v jest)")/../..")|/project|g" out/junit.xml
}

for language in "${@:-python c java jest}"; do for name in $language; do
    mkdir "$build_directory/$name"
    (cd "$build_directory/$name" && "generate_$name")
    grep -rlI '' "$build_directory/$name/out" | xargs sed -i -E "s|$build_directory/$name|/project|g
        s|[^ \"]*/site-packages/|/site-packages/|g; s/ hostname=\"[^\"]*\"//; s/<sessioninfo [^>]*>//"
    rm -rf "${output_directory:?}/$name"
    cp -r "$build_directory/$name/out" "$output_directory/$name"
done; done
