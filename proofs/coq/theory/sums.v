(* Indices that are reals. restate then compares them by ring, and summands at every point. *)
From Coq Require FunctionalExtensionality.
Lemma some_integer : exists t, integer t.
Proof. now exists 0, 0%Z. Qed.
Ltac is_opaque a :=
  lazymatch a with
  | _ + _ => fail | _ * _ => fail | - _ => fail | IZR _ => fail
  | _ => lazymatch type of a with R => idtac end
  end.
Ltac same_function ::= apply FunctionalExtensionality.functional_extensionality; intro; cbv beta.
Ltac same_index ::=
  lazymatch goal with |- @eq R _ _ => idtac end;
  first [ring | match goal with
  | |- ?a = ?b =>
    match a with context [?f ?x] =>
      is_opaque (f x); lazymatch b with context [f x] => fail | _ => idtac end;
      match b with context [?g ?y] =>
        is_opaque (g y); lazymatch a with context [g y] => fail | _ => idtac end;
        replace (f x) with (g y) by (apply (same_parts g f y x); same); same_index
      end
    end
  end].

Lemma some_sequence (f : R -> R) : exists g : R -> R, forall t, g t = f t.
Proof. now exists f. Qed.

(* Induction from an index k: any number of base cases, and then a step from t to t + 1. *)
Lemma R_induction k (P : R -> Prop) :
  (forall t, integer t -> IZR k <= t ->
     (forall s, integer s -> IZR k <= s -> s < t -> P s) -> P t) ->
  forall t, integer t -> IZR k <= t -> P t.
Proof.
  intros H t [z ->] L%le_IZR; revert z L; apply (Z_induction k (fun z => P (IZR z))).
  intros z L E; apply H; [now exists z | now apply IZR_le|].
  intros s [y ->] A%le_IZR B%lt_IZR; now apply E.
Qed.
Lemma R_base k (P : R -> Prop) : P (IZR k) ->
  (forall t, integer t -> IZR (k + 1) <= t -> P t) -> forall t, integer t -> IZR k <= t -> P t.
Proof.
  intros B H t I [L | <-]; [apply (H t I) | exact B].
  rewrite plus_IZR; apply integer_gap; auto using integer_literal.
Qed.
Lemma R_step k (P : R -> Prop) : (forall t, integer t -> IZR k <= t -> P (t + 1)) ->
  forall t, integer t -> IZR (k + 1) <= t -> P t.
Proof.
  intros H t I L; rewrite plus_IZR in L; replace t with (t + -1 + 1) by ring.
  apply H; [apply (integer_sum I), integer_literal | lra].
Qed.

Ltac whole :=
  unfold Rminus; auto 6 using integer_literal, integer_sum, integer_opposite.

Lemma over_empty op e f l h : integer l -> integer h -> h < l -> over op e f l h = e.
Proof.
  intros [y ->] [z ->] H%lt_IZR; unfold over; rewrite <- minus_IZR, <- plus_IZR, whole_part.
  now replace (Z.to_nat (z - y + 1)) with O by lia.
Qed.
Lemma over_last op e f l m : integer l -> integer m -> l <= m + 1 ->
  over op e f l (m + 1) = op (over op e f l m) (f (m + 1)).
Proof.
  intros [y ->] [z ->]; unfold over; rewrite <- plus_IZR, <- !minus_IZR, <- !plus_IZR, !whole_part.
  intro H; apply le_IZR in H.
  replace (Z.to_nat (z + 1 - y + 1)) with (S (Z.to_nat (z - y + 1))) by lia.
  cbn [fold]; do 2 f_equal; same_integer.
Qed.
Lemma over_single op e f l : integer l -> over op e f l l = op e (f l).
Proof.
  intro L; pose proof (over_last op e f l (l - 1) L ltac:(whole) ltac:(lra)) as H.
  replace (l - 1 + 1) with l in H by ring; rewrite H, over_empty; [easy | easy | whole | lra].
Qed.
Lemma upwards (P : R -> Prop) l : integer l -> P l ->
  (forall m, integer m -> l <= m -> P m -> P (m + 1)) -> forall h, integer h -> l <= h -> P h.
Proof.
  intros [y ->] B H; refine (R_induction y _ _); refine (R_base y _ _ _); [easy|].
  refine (R_step y _ _); intros t T L E; apply H, E; auto; lra.
Qed.

(* What holds of sums and of products alike. *)
Lemma over_split op e f l m h :
  (forall x, op x e = x) -> (forall x y z, op (op x y) z = op x (op y z)) ->
  integer l -> integer m -> integer h -> l <= m + 1 -> m <= h ->
  over op e f l h = op (over op e f l m) (over op e f (m + 1) h).
Proof.
  intros U A L M H B; revert h H; refine (upwards _ m M _ _).
  - rewrite (over_empty op e f (m + 1)), U; [easy | whole | easy | lra].
  - intros n N C IH; rewrite !over_last, IH, A by (whole; lra); reflexivity.
Qed.

Lemma over_shift op e f d m n :
  over op e f (m + d) (n + d) = over op e (fun k => f (k + d)) m n.
Proof.
  unfold over; replace (n + d - (m + d)) with (n - m) by ring.
  induction (Z.to_nat _) as [|i IH]; [easy|]; cbn [fold]; rewrite IH; do 2 f_equal; ring.
Qed.

Lemma over_related (P : R -> R -> Prop) op op' e e' f g l h : integer l -> integer h -> P e e' ->
  (forall k x y, integer k -> l <= k -> k <= h -> P x y -> P (op x (f k)) (op' y (g k))) ->
  P (over op e f l h) (over op' e' g l h).
Proof.
  intros L H E; destruct (Rle_or_lt l h) as [B | B]; [|now rewrite !over_empty].
  revert h H B; refine (upwards _ l L _ _).
  - intro K; rewrite !over_single by easy; apply K; auto; lra.
  - intros m M B IH K; rewrite !over_last by (auto; lra); apply K; [whole | lra | lra|].
    apply IH; intros; apply K; auto; lra.
Qed.

Lemma sum_empty LISTED.
Proof. intros; now apply over_empty. Qed.

Lemma sum_single LISTED.
Proof. intros H L ->; unfold sum; rewrite over_single by easy; ring. Qed.

Lemma sum_last LISTED.
Proof. intros H L M B ->; now apply over_last. Qed.

Lemma sum_split LISTED.
Proof. intros H L M N A B ->; apply over_split; auto; intros; ring. Qed.

Lemma sum_first LISTED.
Proof. intros H L M B E; rewrite (sum_split f h l l m), sum_single; auto; lra. Qed.

Lemma sum_shift LISTED.
Proof. intros _ _ _ _ _ -> ->; apply over_shift. Qed.

Lemma sum_constant LISTED.
Proof.
  intros H L B; assert (C : l - 1 <= h) by lra; clear B; revert h H C.
  refine (upwards _ (l - 1) ltac:(whole) _ _); unfold sum.
  - rewrite over_empty; [ring | easy | whole | lra].
  - intros m M B IH; rewrite over_last, IH by (auto; lra); ring.
Qed.

Lemma prod_empty LISTED.
Proof. intros; now apply over_empty. Qed.

Lemma prod_single LISTED.
Proof. intros H L ->; unfold prod; rewrite over_single by easy; ring. Qed.

Lemma prod_last LISTED.
Proof. intros H L M B ->; now apply over_last. Qed.

Lemma prod_split LISTED.
Proof. intros H L M N A B ->; apply over_split; auto; intros; ring. Qed.

Lemma prod_first LISTED.
Proof. intros H L M B E; rewrite (prod_split f h l l m), prod_single; auto; lra. Qed.

Lemma prod_shift LISTED.
Proof. intros _ _ _ _ _ -> ->; apply over_shift. Qed.

Lemma prod_constant LISTED.
Proof.
  intros H L B; destruct (@natural_number (h - l + 1)) as [n E]; [whole | lra|].
  unfold prod, over; rewrite E, power_natural, INR_IZR_INZ, whole_part, Nat2Z.id; clear.
  induction n as [|n IH]; simpl; [easy | rewrite IH; ring].
Qed.

Lemma prod_exp LISTED.
Proof.
  intros H L; apply (over_related (fun x y => x = exp y)); auto using exp_0.
  intros k x y _ _ _ ->; now rewrite exp_plus.
Qed.

Lemma min_over_single LISTED.
Proof. intros H L ->; unfold min_over; rewrite over_single by easy; apply Rmin_left; lra. Qed.

Lemma min_over_last LISTED.
Proof. intros H L M B ->; apply over_last; auto; lra. Qed.

Lemma max_over_single LISTED.
Proof. intros H L ->; unfold max_over; rewrite over_single by easy; apply Rmax_left; lra. Qed.

Lemma max_over_last LISTED.
Proof. intros H L M B ->; apply over_last; auto; lra. Qed.

Lemma over_bound (P : R -> R -> Prop) op e f l i h :
  (forall x y, P y (op x y)) -> (forall x y z, P z x -> P z (op x y)) ->
  integer l -> integer i -> integer h -> l <= i -> i <= h -> P (f i) (over op e f l h).
Proof.
  intros A B L I H C; revert h H; refine (upwards _ i I _ _).
  - replace i with (i - 1 + 1) by ring; rewrite over_last by (whole; lra); apply A.
  - intros m M D IH; rewrite over_last by (auto; lra); now apply B.
Qed.

Lemma min_over_bound LISTED.
Proof.
  intros; apply (over_bound (fun x y => y <= x)); auto using Rmin_r.
  intros x y z; apply Rle_trans, Rmin_l.
Qed.

Lemma max_over_bound LISTED.
Proof.
  intros; apply (over_bound Rle); auto using Rmax_r.
  intros x y z A; apply (Rle_trans _ _ _ A), Rmax_l.
Qed.

Lemma over_attained op f {l h} : (forall x y, op x y = x \/ op x y = y) ->
  integer l -> integer h -> l <= h ->
  exists k, integer k /\ l <= k /\ k <= h /\ over op (f l) f l h = f k.
Proof.
  intros O L H B; apply (over_related
    (fun x _ => exists k, integer k /\ l <= k /\ k <= h /\ x = f k) op op (f l) 0 f f); auto.
  - exists l; repeat split; auto; lra.
  - intros k x y K C D E; destruct (O x (f k)) as [-> | ->]; [easy | now exists k].
Qed.

Lemma min_over_attained f {l h} : integer l -> integer h -> l <= h ->
  exists k, integer k /\ l <= k /\ k <= h /\ min_over f l h = f k.
Proof. apply over_attained; intros x y; unfold Rmin; destruct (Rle_dec x y); auto. Qed.

Lemma max_over_attained f {l h} : integer l -> integer h -> l <= h ->
  exists k, integer k /\ l <= k /\ k <= h /\ max_over f l h = f k.
Proof. apply over_attained; intros x y; unfold Rmax; destruct (Rle_dec x y); auto. Qed.

(* The rule termwise. sum_of l h f a says that the formula a is the sum of f. *)
Definition throughout (l h : R) (P : R -> Prop) := forall k, integer k -> l <= k -> k <= h -> P k.

Definition sum_of l h f (a : R) : Prop := a = sum f l h.
Lemma sum_itself l h f : sum_of l h f (sum f l h).
Proof. easy. Qed.
Ltac by_terms := unfold sum_of, sum, over; intros; subst;
  induction (Z.to_nat _) as [|n IH]; cbn [fold]; [|rewrite <- IH]; ring.
Lemma sum_neutral l h : sum_of l h (fun _ => 0) 0.
Proof. by_terms. Qed.
Lemma sum_plus {l h f g a b} :
  sum_of l h f a -> sum_of l h g b -> sum_of l h (fun k => f k + g k) (a + b).
Proof. by_terms. Qed.
Lemma sum_opposite {l h f a} : sum_of l h f a -> sum_of l h (fun k => - f k) (- a).
Proof. by_terms. Qed.
Lemma sum_multiple c {l h f a} : sum_of l h f a -> sum_of l h (fun k => c * f k) (c * a).
Proof. by_terms. Qed.

Lemma sums_le {l h f g a b} : sum_of l h f a -> sum_of l h g b -> integer l -> integer h ->
  throughout l h (fun k => f k <= g k) -> a <= b.
Proof.
  intros -> -> L H K; apply (over_related Rle); auto; [lra|].
  intros; apply Rplus_le_compat; auto.
Qed.

Lemma sums_eq {l h f g a b} : sum_of l h f a -> sum_of l h g b -> integer l -> integer h ->
  throughout l h (fun k => f k = g k) -> a = b.
Proof. intros -> -> L H K; apply (over_related eq); auto; intros; f_equal; auto. Qed.

Lemma sums_lt {l h f g a b} : sum_of l h f a -> sum_of l h g b -> integer l -> integer h ->
  l <= h -> throughout l h (fun k => f k < g k) -> a < b.
Proof.
  intros -> -> L H B K; rewrite !(sum_first _ h l (l + 1)) by whole.
  apply Rplus_lt_le_compat; [apply K; auto; lra|].
  apply (sums_le (sum_itself _ _ f) (sum_itself _ _ g)); [whole | easy|].
  intros k I C D; left; apply K; auto; lra.
Qed.

Definition prod_of l h f (a : R) : Prop := a = prod f l h.
Lemma prod_itself l h f : prod_of l h f (prod f l h).
Proof. easy. Qed.
Lemma prod_neutral l h : prod_of l h (fun _ => 1) 1.
Proof. unfold prod_of, prod, over; induction (Z.to_nat _); simpl; lra. Qed.

Lemma prod_sign_le {l h f a} : prod_of l h f a -> integer l -> integer h ->
  throughout l h (fun k => 0 <= f k) -> 0 <= a.
Proof.
  intros -> L H K; apply (over_related (fun x _ => 0 <= x) Rmult Rmult 1 1 f f); auto; [lra|].
  intros; apply Rmult_le_pos; auto.
Qed.

Lemma prod_sign_lt {l h f a} : prod_of l h f a -> integer l -> integer h ->
  throughout l h (fun k => 0 < f k) -> 0 < a.
Proof.
  intros -> L H K; apply (over_related (fun x _ => 0 < x) Rmult Rmult 1 1 f f); auto; [lra|].
  intros; apply Rmult_lt_0_compat; auto.
Qed.

Lemma prods_eq {l h f g a b} : prod_of l h f a -> prod_of l h g b -> integer l -> integer h ->
  throughout l h (fun k => f k = g k) -> a = b.
Proof. intros -> -> L H K; apply (over_related eq); auto; intros; f_equal; auto. Qed.

Lemma prods_le {l h f g a b} : prod_of l h f a -> prod_of l h g b -> integer l -> integer h ->
  throughout l h (fun k => 0 <= f k /\ f k <= g k) -> a <= b.
Proof.
  intros -> -> L H K.
  apply (over_related (fun x y => 0 <= x <= y) Rmult Rmult 1 1 f g l h L H); [lra|].
  intros k x y I C D E; destruct (K k I C D); split; nra.
Qed.

Lemma prods_lt {l h f g a b} : prod_of l h f a -> prod_of l h g b -> integer l -> integer h ->
  l <= h -> throughout l h (fun k => 0 <= f k /\ f k < g k) -> a < b.
Proof.
  intros -> -> L H B K; rewrite !(prod_first _ h l (l + 1)) by whole.
  assert (E : 0 <= prod f (l + 1) h <= prod g (l + 1) h /\ 0 < prod g (l + 1) h).
  { apply (over_related (fun x y => 0 <= x <= y /\ 0 < y)); [whole | easy | lra|].
    intros k x y I C D E; destruct (K k I); try lra; repeat split; nra. }
  change (f l * prod f (l + 1) h < g l * prod g (l + 1) h); destruct (K l L (Rle_refl l) B); nra.
Qed.

Lemma factorial_zero LISTED.
Proof. intros ->; apply prod_empty; [whole | whole | lra]. Qed.

Lemma factorial_step LISTED.
Proof. intros M B ->; unfold factorial; rewrite (prod_last _ _ _ m) by (whole; lra); ring. Qed.

Lemma factorial_sign LISTED.
Proof. intros N B; apply (prod_sign_lt (prod_itself _ _ _)); [whole | easy | intros k; lra]. Qed.

Lemma binomial_zero LISTED.
Proof. unfold binomial; destruct (Rle_dec j n); intros; lra. Qed.

Lemma binomial_sign LISTED.
Proof.
  intros N J A B; unfold binomial; destruct (Rle_dec j n); [|easy].
  apply Rdiv_lt_0_compat; [|apply Rmult_lt_0_compat]; apply factorial_sign; whole; lra.
Qed.

Lemma binomial_value LISTED.
Proof.
  intros J M A B ->; unfold binomial; destruct (Rle_dec j (j + m)); [|lra].
  replace (j + m - j) with m by ring; field; split; now apply Rgt_not_eq, factorial_sign.
Qed.

Lemma binomial_step LISTED.
Proof.
  intros J M A B ->; unfold binomial; destruct (Rle_dec j m) as [C | C%Rnot_le_lt].
  - destruct (Rle_dec j (m + 1)); [|lra].
    rewrite (factorial_step m (m + 1)), (factorial_step (m - j) (m + 1 - j)) by (whole; lra).
    field; repeat split; try lra; apply Rgt_not_eq, factorial_sign; whole; lra.
  - apply integer_gap in C; auto; destruct (Rle_dec j (m + 1)); [|ring].
    replace (m + 1 - j) with 0 by lra; ring.
Qed.
