# A comment at the top.
a=1
	longer   ="x" # One.
mid= [ 1,2 , ]     // Two.

negative=[-1,a-1,a - -b,(-a),a?-1:-2,!a,! -a,a*-b]
calls = f (a ...)
index=a[ * ].b [0] . c.*.d
é=(1+2)*3%4>=5&&b||c!=d
tuple=[for k,v in[1]:k if(v)]
object={for k,v in x:k=>v...}
empty={ }
inline={a=1,"b":2}
text="${ a }${ b } $${c} %{ if a ~}x%{~ endif } ${ {a=1}.a }"
block "a"   b{
c=1 /* Inside. */
    /* Over
       lines. */
     here=<<-TEXT
       ${ a } = b   # Not a comment.
       %{ for x in y }${x}%{ endfor }
       TEXT
after_the_heredoc=2
one { d=1 }
list=[{
a=1
bb=2
},{
c=f(
1,
<<TEXT
 kept
TEXT
)
}]
// Alone.
wrapped=(a
+ b
- c)
}
