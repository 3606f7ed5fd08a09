% Octave's backslash. Adding 0 makes a new matrix, so Octave finds out in each pass that it is positive definite.
n = str2double(argv(){1});
passes = str2double(argv(){2});

rand("state", n);
A = rand(n) - 0.5;
A = A + A' + (2 * sqrt(n) + 1) * eye(n);
b = rand(n, 1);

x = (A + 0) \ b;
tic;
for pass = 1:passes
  x = (A + 0) \ b;
end
printf("%.17g\n", toc / passes, x);
