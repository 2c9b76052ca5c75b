From Coq Require Import Wf_nat Wf_Z Factorial ZArith Reals Lra Lia.
Open Scope R_scope.
Unset Lia Cache. Unset Nra Cache. Unset Elimination Schemes.

Definition integer (x : R) : Prop := exists z : Z, x = IZR z.

Definition floor (x : R) : R := IZR (Int_part x).

Definition ceil (x : R) : R := - floor (- x).

(* Rpower is right for a positive base only: Rpower 0 e is 1. Here 0^0 = 1, 0^e = 0 for e > 0,
   and a negative base may have an integer exponent. *)
Definition power (a e : R) : R :=
  if Rlt_dec 0 a then Rpower a e
  else if Req_EM_T e (floor e) then powerRZ a (Int_part e) else 0.

Definition if_le (a b x y : R) : R := if Rle_dec a b then x else y.
Definition if_lt (a b x y : R) : R := if Rlt_dec a b then x else y.
Definition if_eq (a b x y : R) : R := if Req_EM_T a b then x else y.
Notation "'If' a <= b 'then' x 'else' y" := (if_le a b x y) (at level 200, a at level 69).
Notation "'If' a < b 'then' x 'else' y" := (if_lt a b x y) (at level 200, a at level 69).
Notation "'If' a = b 'then' x 'else' y" := (if_eq a b x y) (at level 200, a at level 69).
Notation "'If' a >= b 'then' x 'else' y" := (if_le b a x y)
  (at level 200, a at level 69, only parsing).
Notation "'If' a > b 'then' x 'else' y" := (if_lt b a x y)
  (at level 200, a at level 69, only parsing).

(* For integers low and high, over combines f low, f (low + 1), ..., f high, in that order. *)
Fixpoint fold (op : R -> R -> R) (empty : R) (f : R -> R) (low : R) (count : nat) : R :=
  match count with O => empty | S n => op (fold op empty f low n) (f (low + INR n)) end.
Definition over op empty f (low high : R) : R :=
  fold op empty f low (Z.to_nat (Int_part (high - low + 1))).

Definition sum (f : R -> R) (low high : R) : R := over Rplus 0 f low high.

Definition prod (f : R -> R) (low high : R) : R := over Rmult 1 f low high.

Definition min_over (f : R -> R) (low high : R) : R := over Rmin (f low) f low high.

Definition max_over (f : R -> R) (low high : R) : R := over Rmax (f low) f low high.

Definition factorial (n : R) : R := prod (fun k => k) 1 n.

Definition binomial (n k : R) : R :=
  if Rle_dec k n then factorial n / (factorial k * factorial (n - k)) else 0.
