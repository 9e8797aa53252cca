<?xml version='1.0' encoding='utf-8'?>
<!DOCTYPE coverage SYSTEM 'https://github.com/cobertura/cobertura/blob/e5eea8679ebce047ec6ccdfdbf6cf2c14b376875/cobertura/src/site/htdocs/xml/coverage-04.dtd'>
<coverage line-rate="0.8571428571428571" branch-rate="0.75" lines-covered="6" lines-valid="7" branches-covered="3" branches-valid="4" complexity="0.0" timestamp="1799406756" version="gcovr 8.9">
  <sources>
    <source>/project</source>
  </sources>
  <packages>
    <package name="" line-rate="0.8571428571428571" branch-rate="0.75" complexity="0.0">
      <classes>
        <class name="sum_c" filename="sum.c" line-rate="0.8571428571428571" branch-rate="0.75" complexity="0.0">
          <methods>
            <method name="main" signature="" line-rate="0.8571428571428571" branch-rate="0.75" complexity="0.0">
              <lines>
                <line number="1" hits="1" branch="false"/>
                <line number="2" hits="1" branch="false"/>
                <line number="3" hits="5" branch="true" condition-coverage="100% (2/2)">
                  <conditions>
                    <condition number="0" type="jump" coverage="100%"/>
                  </conditions>
                </line>
                <line number="4" hits="4" branch="false"/>
                <line number="5" hits="1" branch="true" condition-coverage="50% (1/2)">
                  <conditions>
                    <condition number="0" type="jump" coverage="50%"/>
                  </conditions>
                </line>
                <line number="6" hits="1" branch="false"/>
                <line number="7" hits="0" branch="false"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="1" hits="1" branch="false"/>
            <line number="2" hits="1" branch="false"/>
            <line number="3" hits="5" branch="true" condition-coverage="100% (2/2)">
              <conditions>
                <condition number="0" type="jump" coverage="100%"/>
              </conditions>
            </line>
            <line number="4" hits="4" branch="false"/>
            <line number="5" hits="1" branch="true" condition-coverage="50% (1/2)">
              <conditions>
                <condition number="0" type="jump" coverage="50%"/>
              </conditions>
            </line>
            <line number="6" hits="1" branch="false"/>
            <line number="7" hits="0" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
