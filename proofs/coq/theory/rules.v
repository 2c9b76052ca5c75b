(* Terms whose form shows their sign. *)
Inductive sign := Zero | Nonnegative | Positive.
Inductive signed : sign -> R -> Prop :=
  | is_zero x : x = 0 -> signed Zero x
  | is_nonnegative x : 0 <= x -> signed Nonnegative x
  | is_positive x : 0 < x -> signed Positive x.
Declare Scope signed_scope.
Bind Scope signed_scope with signed.

Lemma gap_eq {a b} : a = b -> signed Zero (b - a).
Proof. constructor; lra. Qed.

Lemma gap_le {a b} : a <= b -> signed Nonnegative (b - a).
Proof. constructor; lra. Qed.

Lemma gap_lt {a b} : a < b -> signed Positive (b - a).
Proof. constructor; lra. Qed.

Lemma nothing : signed Zero 0.
Proof. now constructor. Qed.

Lemma number p : signed Positive (IZR (Zpos p)).
Proof. constructor; now apply IZR_lt. Qed.

Lemma fraction p q : signed Positive (IZR (Zpos p) / IZR (Zpos q)).
Proof. constructor; apply Rdiv_lt_0_compat; now apply IZR_lt. Qed.

Lemma squared x : signed Nonnegative (x ^ 2).
Proof. constructor; apply pow2_ge_0. Qed.

Lemma scaled c {x} : signed Zero x -> signed Zero (c * x).
Proof. inversion 1; subst; constructor; ring. Qed.

Lemma signed_sum {r s x y} : signed r x -> signed s y ->
  signed (match r, s with Zero, u | u, Zero => u | Nonnegative, u => u | u, _ => u end) (x + y).
Proof. intros [] []; constructor; lra. Qed.
Infix "+" := signed_sum : signed_scope.

Lemma signed_product {r s x y} : signed r x -> signed s y ->
  signed (match r, s with Positive, u | u, Positive => u | Nonnegative, u => u | u, _ => u end)
    (x * y).
Proof. intros [] []; constructor; nra. Qed.
Infix "*" := signed_product : signed_scope.

Lemma raised {s x} : signed s x -> forall n : nat, signed (if n then Positive else s) (x ^ n).
Proof.
  intros H [|n]; [constructor; simpl; lra|].
  destruct H; constructor; [subst; simpl; ring | now apply pow_le | now apply pow_lt].
Qed.

Lemma algebra_eq {m x a b} : signed Positive m -> signed Zero x -> m * (b - a) = x -> a = b.
Proof. inversion 1; inversion 1; nra. Qed.

Lemma algebra_le {s m x a b} : signed Positive m -> signed s x -> m * (b - a) = x -> a <= b.
Proof. inversion 1; inversion 1; nra. Qed.

Lemma algebra_lt {m x a b} : signed Positive m -> signed Positive x -> m * (b - a) = x -> a < b.
Proof. inversion 1; inversion 1; nra. Qed.

(* The side conditions of field come in a normal form that no fact need match. So each factor of
   a denominator is hidden behind a variable while it is cleared, and they are about variables. *)
Inductive hidden (d : R) : Prop := hiding : d <> 0 -> hidden d.
Ltac hide H :=
  let x := fresh "d'" in let N := fresh "N'" in
  lazymatch type of H with
  | 0 < ?d => pose proof (hiding d (Rgt_not_eq d 0 H)) as N; set (x := d) in N |- *
  | ?d < 0 => pose proof (hiding d (Rlt_not_eq d 0 H)) as N; set (x := d) in N |- *
  end.
Ltac clear_denominators :=
  field_simplify_eq;
  lazymatch goal with
  | |- _ = _ => repeat match goal with N : hidden ?x |- _ => clear N; subst x end
  | |- _ => repeat apply conj;
            lazymatch goal with N : hidden ?x |- ?x <> 0 => destruct N as [N]; exact N end
  end.

(* An equation between integers that are written as reals. *)
Ltac same_integer :=
  rewrite ?INR_IZR_INZ;
  repeat first [rewrite <- opp_IZR | rewrite <- plus_IZR | rewrite <- mult_IZR];
  apply (f_equal IZR); lia.

(* restate H proves what H says, where the goal writes indices, powers or >= in another way. *)
Lemma same_parts {A B : Type} (f g : A -> B) a b : f = g -> a = b -> f a = g b.
Proof. now intros -> ->. Qed.
Lemma same_claim {P Q : Prop} : P -> P = Q -> Q.
Proof. now intros H <-. Qed.
Ltac same_power := fail.
Ltac same_function := fail.
Ltac same_index := fail.
Ltac same :=
  lazymatch goal with
  | |- ?a = ?b => tryif constr_eq a b then reflexivity else first [
    lazymatch goal with
    | |- @eq nat _ _ => lia
    | |- @eq Z _ _ => lia
    | |- INR _ = _ => same_integer
    | |- _ = INR _ => same_integer
    | |- IZR _ = _ => same_integer
    | |- _ = IZR _ => same_integer
    | |- (fun _ => _) = _ => same_function; same
    | |- ?f ?a = ?g ?b => first [same_power | apply (same_parts f g a b)]; same
    end | same_index]
  end.
Ltac restate H :=
  lazymatch goal with |- _ >= _ => apply Rle_ge | |- _ => idtac end;
  lazymatch type of H with
  | _ >= _ => refine (same_claim (Rge_le _ _ H) _)
  | _ => refine (same_claim H _)
  end;
  cbv beta; unfold Rgt, Rminus; same.

Lemma nat_range {k t} : (k <= t)%nat -> INR k <= INR t.
Proof. apply le_INR. Qed.

(* Induction from an index k: any number of base cases, and then a step from t to t + 1. *)
Lemma nat_induction k (P : nat -> Prop) :
  (forall t, k <= t -> (forall s, k <= s < t -> P s) -> P t)%nat -> forall t, (k <= t)%nat -> P t.
Proof. intros H t; induction t using lt_wf_ind; intro; apply H; intuition. Qed.
Lemma nat_base k (P : nat -> Prop) :
  P k -> (forall t, (k + 1 <= t)%nat -> P t) -> forall t, (k <= t)%nat -> P t.
Proof. intros B H t []; [exact B | apply H; lia]. Qed.
Lemma nat_step k (P : nat -> Prop) :
  (forall t, k <= t -> P (t + 1))%nat -> forall t, (k + 1 <= t)%nat -> P t.
Proof. intros H t T; replace t with (t - 1 + 1)%nat by lia; apply H; lia. Qed.

Lemma Z_range {k t} : (k <= t)%Z -> IZR k <= IZR t.
Proof. apply IZR_le. Qed.

(* Induction from an index k: any number of base cases, and then a step from t to t + 1. *)
Lemma Z_induction k (P : Z -> Prop) :
  (forall t, k <= t -> (forall s, k <= s < t -> P s) -> P t)%Z -> forall t, (k <= t)%Z -> P t.
Proof. intro H; apply Zlt_lower_bound_ind; auto. Qed.
Lemma Z_base k (P : Z -> Prop) :
  P k -> (forall t, (k + 1 <= t)%Z -> P t) -> forall t, (k <= t)%Z -> P t.
Proof. intros B H t T; destruct (Z.eq_dec t k) as [-> | N]; [exact B | apply H; lia]. Qed.
Lemma Z_step k (P : Z -> Prop) :
  (forall t, k <= t -> P (t + 1))%Z -> forall t, (k + 1 <= t)%Z -> P t.
Proof. intros H t T; replace t with (t - 1 + 1)%Z by lia; apply H; lia. Qed.

Lemma integer_literal z : integer (IZR z).
Proof. now exists z. Qed.

Lemma Z_is_integer t : integer (IZR t).
Proof. apply integer_literal. Qed.

Lemma nat_is_integer t : integer (INR t).
Proof. rewrite INR_IZR_INZ; apply integer_literal. Qed.

Lemma integer_floor x : integer (floor x).
Proof. apply integer_literal. Qed.

Lemma integer_opposite {a} : integer a -> integer (- a).
Proof. intros [y ->]; rewrite <- opp_IZR; apply integer_literal. Qed.

Lemma integer_ceil x : integer (ceil x).
Proof. apply integer_opposite, integer_floor. Qed.

Lemma integer_sum {a b} : integer a -> integer b -> integer (a + b).
Proof. intros [y ->] [z ->]; rewrite <- plus_IZR; apply integer_literal. Qed.

Lemma integer_product {a b} : integer a -> integer b -> integer (a * b).
Proof. intros [y ->] [z ->]; rewrite <- mult_IZR; apply integer_literal. Qed.

Lemma integer_power {a} n : integer a -> integer (a ^ n).
Proof. intros [y ->]; rewrite pow_IZR; apply integer_literal. Qed.

Lemma integer_min {a b} : integer a -> integer b -> integer (Rmin a b).
Proof. unfold Rmin; now destruct (Rle_dec a b). Qed.

Lemma integer_max {a b} : integer a -> integer b -> integer (Rmax a b).
Proof. unfold Rmax; now destruct (Rle_dec a b). Qed.

Lemma integer_abs {a} : integer a -> integer (Rabs a).
Proof. intros [y ->]; rewrite <- abs_IZR; apply integer_literal. Qed.

Lemma integer_if_le a b {x y} : integer x -> integer y -> integer (if_le a b x y).
Proof. unfold if_le; now destruct (Rle_dec a b). Qed.

Lemma integer_if_lt a b {x y} : integer x -> integer y -> integer (if_lt a b x y).
Proof. unfold if_lt; now destruct (Rlt_dec a b). Qed.

Lemma integer_if_eq a b {x y} : integer x -> integer y -> integer (if_eq a b x y).
Proof. unfold if_eq; now destruct (Req_EM_T a b). Qed.

Definition numeral (x : R) : Prop := exists n, x = INR (S n).

Lemma numeral_literal p : numeral (IZR (Zpos p)).
Proof. exists (pred (Pos.to_nat p)); same_integer. Qed.

Lemma power_of_positive a e : 0 < a -> power a e = exp (e * ln a).
Proof. unfold power; now destruct (Rlt_dec 0 a). Qed.

Lemma whole_part z : Int_part (IZR z) = z.
Proof. unfold Int_part; rewrite <- (up_tech (IZR z) z); [lia | lra | apply IZR_lt; lia]. Qed.

Lemma power_integer a z : power a (IZR z) = powerRZ a z.
Proof.
  unfold power, floor; rewrite whole_part; destruct (Rlt_dec 0 a); [now rewrite powerRZ_Rpower|].
  now destruct (Req_EM_T (IZR z) (IZR z)).
Qed.

Lemma power_natural a n : power a (INR n) = a ^ n.
Proof. now rewrite INR_IZR_INZ, power_integer, pow_powerRZ. Qed.

Lemma power_is_pow a b e n : a = b -> e = INR n -> power a e = b ^ n.
Proof. intros -> ->; apply power_natural. Qed.
Lemma power_is_inverse a b e n : a = b -> e = - INR (S n) -> power a e = / b ^ S n.
Proof.
  intros -> ->; rewrite INR_IZR_INZ, <- opp_IZR, power_integer; simpl.
  now rewrite SuccNat2Pos.id_succ.
Qed.
Ltac same_power ::=
  lazymatch goal with
  | |- power _ _ = _ ^ _ => apply power_is_pow; [|same_integer]
  | |- power _ _ = / _ => apply power_is_inverse; [|same_integer]
  | |- _ ^ _ = power _ _ => symmetry
  | |- / _ = power _ _ => symmetry
  end.

(* Rational bounds on PI, by computing partial sums of the series for 2 atan (1/3) + atan (1/7). *)
From Coq Require QArith Qreals Machin.
Module Pi.
Import QArith Qreals Machin.
Local Open Scope R_scope.
Fixpoint qpow (x : Q) (n : nat) : Q := match n with O => 1%Q | S m => (x * qpow x m)%Q end.
Definition qatan (x : Q) (n : nat) : Q := (qpow x (2 * n + 1) * (1 # Pos.of_succ_nat (2 * n)))%Q.
Definition qterm (n : nat) : Q := (qpow (-1 # 1) n * ((2 # 1) * qatan (1 # 3) n + qatan (1 # 7) n))%Q.
Fixpoint qsum (n : nat) : Q := match n with O => qterm 0 | S m => Qred (qsum m + qterm n) end.
Fact qpow_is x n : Q2R (qpow x n) = Q2R x ^ n.
Proof. induction n; simpl; [unfold Q2R; simpl; lra | now rewrite Q2R_mult, IHn]. Qed.
Fact qatan_is x n : Q2R (qatan x n) = Ratan_seq (Q2R x) n.
Proof.
  unfold qatan, Ratan_seq, Rdiv; rewrite Q2R_mult, qpow_is, INR_IZR_INZ; f_equal.
  unfold Q2R; cbn [Qnum Qden]; rewrite Rmult_1_l; do 2 f_equal; lia.
Qed.
Fact qterm_is n : Q2R (qterm n) = tg_alt PI_2_3_7_tg n.
Proof.
  unfold qterm, tg_alt, PI_2_3_7_tg; rewrite Q2R_mult, Q2R_plus, Q2R_mult, qpow_is, !qatan_is.
  unfold Q2R; cbn [Qnum Qden]; now rewrite Rinv_1, !Rmult_1_r, !Rmult_1_l.
Qed.
Fact qsum_is n : Q2R (qsum n) = sum_f_R0 (tg_alt PI_2_3_7_tg) n.
Proof.
  induction n; cbn [qsum sum_f_R0]; [apply qterm_is|].
  now rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus, IHn, qterm_is.
Qed.
Fact above n p q : (p # 4 * q ?= qsum (S (2 * n)))%Q = Lt -> IZR p / IZR (Zpos q) < PI.
Proof.
  intros H%Qlt_alt%Qlt_Rlt; rewrite qsum_is in H; destruct (PI_2_3_7_ineq n) as [B _].
  unfold Q2R in H; cbn [Qnum Qden] in H; rewrite Pos2Z.inj_mul, mult_IZR in H.
  replace (IZR p / IZR (Zpos q)) with (4 * (IZR p * / (4 * IZR (Zpos q)))); [lra|].
  field; apply IZR_nz.
Qed.
Fact below n p q : (qsum (2 * n) ?= p # 4 * q)%Q = Lt -> PI < IZR p / IZR (Zpos q).
Proof.
  intros H%Qlt_alt%Qlt_Rlt; rewrite qsum_is in H; destruct (PI_2_3_7_ineq n) as [_ B].
  unfold Q2R in H; cbn [Qnum Qden] in H; rewrite Pos2Z.inj_mul, mult_IZR in H.
  replace (IZR p / IZR (Zpos q)) with (4 * (IZR p * / (4 * IZR (Zpos q)))); [lra|].
  field; apply IZR_nz.
Qed.
End Pi.
Ltac bound_pi H :=
  lazymatch type of H with
  | _ -> ?bound => cut bound; [clear; lra | apply H; vm_compute; reflexivity]
  end.

(* Rational bounds on exp x, by computing a partial sum of its series and the next term. *)
Module Exp.
Fixpoint term (x : R) (n : nat) : R := match n with O => 1 | S m => term x m * x / INR n end.
Fixpoint total (x : R) (n : nat) : R := match n with O => 0 | S m => total x m + term x m end.
Fact term_is x n : term x n = / INR (fact n) * x ^ n.
Proof.
  induction n as [|n IH]; [simpl; lra|]; cbn [term pow]; rewrite IH, fact_simpl, mult_INR.
  field; split; [apply INR_fact_neq_0 | now apply not_0_INR].
Qed.
Fact total_is x n : E1 x n = total x (S n).
Proof.
  unfold E1; induction n as [|n IH]; [simpl; lra|].
  now rewrite tech5, IH, <- term_is.
Qed.
Fact term_sign x n : 0 <= x -> 0 <= term x n.
Proof.
  intro X; rewrite term_is; apply Rmult_le_pos; [|now apply pow_le].
  left; apply Rinv_0_lt_compat, INR_fact_lt_0.
Qed.
Fact total_below x n : 0 <= x -> total x n <= exp x.
Proof.
  intro X; apply Rle_trans with (E1 x n).
  - rewrite total_is; cbn [total]; pose proof (term_sign x n X); lra.
  - apply growing_ineq; [|apply E1_cvg]; intro m; rewrite !total_is.
    pose proof (term_sign x (S m) X); cbn [total]; lra.
Qed.
Fact total_above x n : 0 <= x -> 2 * x <= INR (S n) -> exp x <= total x n + 2 * term x n.
Proof.
  intros X N.
  assert (B : forall m, (n <= m)%nat -> total x m + 2 * term x m <= total x n + 2 * term x n).
  { induction 1 as [|m M IH]; [lra|]; cbn [total term].
    assert (INR (S n) <= INR (S m)) by (apply le_INR; lia).
    assert (0 < INR (S m)) by (apply lt_0_INR; lia).
    assert (x / INR (S m) * INR (S m) = x) by (field; lra).
    assert (2 * (x / INR (S m)) <= 1) by nra.
    pose proof (term_sign x m X); unfold Rdiv in *; nra. }
  apply Rnot_lt_le; intro L.
  destruct (E1_cvg x (exp x - (total x n + 2 * term x n))) as [m M]; [lra|].
  assert (D : Rabs (E1 x (m + n) - exp x) < exp x - (total x n + 2 * term x n)) by (apply M; lia).
  apply Rabs_def2 in D; rewrite total_is in D.
  specialize (B (S (m + n)) ltac:(lia)); pose proof (term_sign x (S (m + n)) X); lra.
Qed.
Fact plus_sign q : 0 < IZR (Zpos q).
Proof. now apply IZR_lt. Qed.
Fixpoint fractions (p : Z) (q : positive) (n : nat) :=
  match n with
  | O => (0%Z, 1%Z, 1%positive)
  | S m => let '(a, b, d) := fractions p q m in let c := (q * Pos.of_succ_nat m)%positive in
           ((Zpos c * (a + b))%Z, (p * b)%Z, (c * d)%positive)
  end.
Fact fractions_are p q n : let x := IZR p / IZR (Zpos q) in let '(a, b, d) := fractions p q n in
  IZR a = total x n * IZR (Zpos d) /\ IZR b = term x n * IZR (Zpos d).
Proof.
  cbv zeta; induction n as [|n IH]; [simpl; lra|]; cbn [fractions total term].
  destruct (fractions p q n) as [[a b] d], IH as [A B].
  rewrite INR_IZR_INZ; cbn [Z.of_nat]; rewrite !Pos2Z.inj_mul, !mult_IZR, plus_IZR, A, B.
  split; field; repeat split; apply Rgt_not_eq, plus_sign.
Qed.
Fact above n p q u v x r : x * IZR (Zpos q) = IZR p -> r * IZR (Zpos v) = IZR u -> 0 <= x ->
  (let '(a, b, d) := fractions p q n in u * Zpos d <? a * Zpos v)%Z = true -> r < exp x.
Proof.
  intros P U X; pose proof (fractions_are p q n) as F; cbv zeta in F.
  replace (IZR p / IZR (Zpos q)) with x in F
    by (rewrite <- P; field; apply Rgt_not_eq, plus_sign).
  destruct (fractions p q n) as [[a b] d], F as [A B]; intros H%Z.ltb_lt%IZR_lt.
  rewrite !mult_IZR, A, <- U in H; apply Rlt_le_trans with (total x n); [|now apply total_below].
  pose proof (Rmult_lt_0_compat _ _ (plus_sign v) (plus_sign d)); nra.
Qed.
Fact below n p q u v x r : x * IZR (Zpos q) = IZR p -> r * IZR (Zpos v) = IZR u ->
  0 <= x /\ 2 * x <= IZR (Z.of_nat n) + 1 ->
  (let '(a, b, d) := fractions p q n in (a + 2 * b) * Zpos v <? u * Zpos d)%Z = true -> exp x < r.
Proof.
  intros P U [X N]; pose proof (fractions_are p q n) as F; cbv zeta in F.
  replace (IZR p / IZR (Zpos q)) with x in F
    by (rewrite <- P; field; apply Rgt_not_eq, plus_sign).
  destruct (fractions p q n) as [[a b] d], F as [A B]; intros H%Z.ltb_lt%IZR_lt.
  rewrite !mult_IZR, plus_IZR, mult_IZR, A, B, <- U in H; rewrite <- INR_IZR_INZ, <- S_INR in N.
  apply Rle_lt_trans with (1 := total_above x n X N).
  pose proof (Rmult_lt_0_compat _ _ (plus_sign v) (plus_sign d)); nra.
Qed.
End Exp.
Ltac bound_exp H :=
  clear; apply H;
  [lra | lra | cbv [Z.of_nat Pos.of_succ_nat Pos.succ]; lra | vm_compute; reflexivity].
