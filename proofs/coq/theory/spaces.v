From Coq Require Classical_Prop ClassicalDedekindReals.
(* A real inner-product space, of any dimension. Operations on vectors carry a prime. *)
Record space := {
  vector_of :> Type;
  origin : vector_of;
  vadd : vector_of -> vector_of -> vector_of;
  vscale : R -> vector_of -> vector_of;
  dot : vector_of -> vector_of -> R;
  vadd_assoc u v w : vadd (vadd u v) w = vadd u (vadd v w);
  vadd_comm u v : vadd u v = vadd v u;
  vadd_origin v : vadd v origin = v;
  vadd_opposite v : vadd v (vscale (-1) v) = origin;
  vscale_one v : vscale 1 v = v;
  vscale_twice a b v : vscale a (vscale b v) = vscale (a * b) v;
  vscale_vectors a u v : vscale a (vadd u v) = vadd (vscale a u) (vscale a v);
  vscale_numbers a b v : vscale (a + b) v = vadd (vscale a v) (vscale b v);
  dot_comm u v : dot u v = dot v u;
  dot_add u v w : dot (vadd u v) w = dot u w + dot v w;
  dot_scale a u v : dot (vscale a u) v = a * dot u v;
  dot_positive v : v <> origin -> 0 < dot v v }.
Arguments origin {_}. Arguments vadd {_}. Arguments vscale {_}. Arguments dot {_}.
Notation "u +' v" := (vadd u v) (at level 50, left associativity).
Notation "-' v" := (vscale (-1) v) (at level 35, right associativity).
Notation "u -' v" := (vadd u (vscale (-1) v)) (at level 50, left associativity).
Notation "a *' v" := (vscale a v) (at level 40, left associativity).
Notation "v /' a" := (vscale (/ a) v) (at level 40, left associativity).
Definition norm {E : space} (v : E) : R := sqrt (dot v v).

Fixpoint vfold {E : space} (f : R -> E) (low : R) (count : nat) : E :=
  match count with O => origin | S n => vfold f low n +' f (low + INR n) end.
Definition vsum {E : space} (f : R -> E) (low high : R) : E :=
  vfold f low (Z.to_nat (Int_part (high - low + 1))).

Definition vif_le {E : space} (a b : R) (u v : E) : E := if Rle_dec a b then u else v.
Definition vif_lt {E : space} (a b : R) (u v : E) : E := if Rlt_dec a b then u else v.
Definition vif_eq {E : space} (a b : R) (u v : E) : E := if Req_EM_T a b then u else v.

Definition everywhere {E : space} (a : E) : Prop := True.

(* 0 at a point of D, and 1 elsewhere. *)
Definition outside {E : space} (D : E -> Prop) (a : E) : R :=
  if ClassicalDedekindReals.sig_not_dec (D a) then 0 else 1.

Definition convex_set {E : space} (C : E -> Prop) : Prop :=
  forall a b w, C a -> C b -> 0 <= w <= 1 -> C ((1 - w) *' a +' w *' b).

Definition diameter {E : space} (C : E -> Prop) (D : R) : Prop :=
  forall a b, C a -> C b -> norm (a -' b) <= D.

(* A function that may be infinite is given by its domain D and its values there. *)
Definition convex_on {E : space} (D : E -> Prop) (f : E -> R) : Prop :=
  convex_set D /\ forall a b w, D a -> D b -> 0 <= w <= 1 ->
    f ((1 - w) *' a +' w *' b) <= (1 - w) * f a + w * f b.
Definition convex {E : space} (f : E -> R) : Prop := convex_on everywhere f.

Definition strongly_convex_on {E : space} (D : E -> Prop) (f : E -> R) (mu : R) : Prop :=
  convex_on D f /\ forall a b w, D a -> D b -> 0 <= w <= 1 ->
    f ((1 - w) *' a +' w *' b) <= (1 - w) * f a + w * f b - mu / 2 * w * (1 - w) * norm (b -' a) ^ 2.
Definition strongly_convex {E : space} (f : E -> R) := strongly_convex_on everywhere f.

Definition lipschitz {E : space} (f : E -> R) (G : R) : Prop :=
  forall a b, Rabs (f a - f b) <= G * norm (a -' b).

Definition lipschitz_map {E : space} (A : E -> E) (L : R) : Prop :=
  forall a b, norm (A a -' A b) <= L * norm (a -' b).

(* g is the gradient of f, which gives its derivative along every line, and is L-Lipschitz. *)
Definition smooth {E : space} (f : E -> R) (g : E -> E) (L : R) : Prop :=
  (forall a d s, derivable_pt_lim (fun r => f (a +' r *' d)) s (dot (g (a +' s *' d)) d)) /\
  lipschitz_map g L.

Definition bounded_below_on {E : space} (D : E -> Prop) (f : E -> R) (c : R) : Prop :=
  forall a, D a -> c <= f a.
Definition bounded_below {E : space} (f : E -> R) := bounded_below_on everywhere f.

Definition minimizer_on {E : space} (D : E -> Prop) (f : E -> R) (x : E) : Prop :=
  D x /\ forall b, D b -> f x <= f b.
Definition minimizer {E : space} (f : E -> R) := minimizer_on everywhere f.

Definition polyak_lojasiewicz {E : space} (f : E -> R) (g : E -> E) (mu : R) : Prop :=
  exists x, minimizer f x /\ forall a, 2 * mu * (f a - f x) <= norm (g a) ^ 2.

Definition subgradient_on {E : space} (D : E -> Prop) (f : E -> R) (a s : E) : Prop :=
  D a /\ forall b, D b -> f a + dot s (b -' a) <= f b.
Definition subgradient {E : space} (f : E -> R) := subgradient_on everywhere f.
Definition outward_normal {E : space} (C : E -> Prop) := subgradient_on C (fun _ => 0).

Definition is_prox {E : space} (D : E -> Prop) (h : E -> R) (prox : R -> E -> E) : Prop :=
  forall eta v, 0 < eta -> minimizer_on D (fun u => eta * h u + norm (u -' v) ^ 2 / 2) (prox eta v).

Definition is_projection {E : space} (C : E -> Prop) (project : E -> E) : Prop :=
  forall v, minimizer_on C (fun u => norm (u -' v)) (project v).

Definition is_resolvent {E : space} (A : E -> E) (J : R -> E -> E) : Prop :=
  forall eta v, 0 < eta -> J eta v +' eta *' A (J eta v) = v.

Definition monotone {E : space} (A : E -> E) : Prop :=
  forall a b, 0 <= dot (A a -' A b) (a -' b).

Definition strongly_monotone {E : space} (A : E -> E) (mu : R) : Prop :=
  forall a b, mu * norm (a -' b) ^ 2 <= dot (A a -' A b) (a -' b).

Definition cocoercive {E : space} (A : E -> E) (beta : R) : Prop :=
  forall a b, beta * norm (A a -' A b) ^ 2 <= dot (A a -' A b) (a -' b).
