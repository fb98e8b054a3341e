% The text of a tym file without its directives and declarations.
function text = plain_octave(text)
  type = '(?:int|real|float|bool)(?:Array)?';
  text = regexprep(text, '^ *\$[^\n]*', '', 'lineanchors');
  text = regexprep(text, ['^ *' type ' +\w+(, *\w+)*;? *$'], '', 'lineanchors');
  text = regexprep(text, ['\<' type ' +(?=[A-Za-z_])'], '');
end
