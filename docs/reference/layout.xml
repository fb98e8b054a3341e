<doxygenlayout version="1.0">
  <!-- The page of a class opens with its purpose and its example. Doxygen would put them after the list of members. -->
  <class>
    <includes visible="yes"/>
    <detaileddescription title="Purpose"/>
    <inheritancegraph visible="yes"/>
    <memberdecl>
      <nestedclasses visible="yes"/>
      <publictypes/>
      <publicmethods/>
      <publicstaticmethods/>
      <publicattributes/>
      <publicstaticattributes/>
      <protectedtypes/>
      <protectedmethods/>
      <protectedstaticmethods/>
      <protectedattributes/>
      <protectedstaticattributes/>
      <friends/>
    </memberdecl>
    <memberdef>
      <typedefs/>
      <enums/>
      <constructors/>
      <functions/>
      <related/>
      <variables/>
    </memberdef>
    <allmemberslink visible="yes"/>
  </class>
</doxygenlayout>
