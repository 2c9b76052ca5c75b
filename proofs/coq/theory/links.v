Lemma at_some_index k (P : Prop) : (forall t, integer t -> IZR k <= t -> P) -> P.
Proof. intro H; exact (H _ (integer_literal k) (Rle_refl _)). Qed.

Lemma after_index k {t} : integer t -> IZR k < t -> IZR k + 1 <= t.
Proof. intros [z ->] H%lt_IZR; rewrite <- plus_IZR; apply IZR_le; lia. Qed.

Lemma this_or_later k {t} : integer t -> IZR k <= t -> t = IZR k \/ IZR (k + 1) <= t.
Proof. intros T [H | H]; [right; rewrite plus_IZR; now apply after_index | now left]. Qed.

Lemma guarded_le (P : R -> R -> Prop) a b x y u v :
  (a <= b -> P x u) -> P y v -> P (if_le a b x y) (if_le a b u v).
Proof. unfold if_le; destruct (Rle_dec a b); auto. Qed.

Lemma guarded_lt (P : R -> R -> Prop) a b x y u v :
  (a < b -> P x u) -> P y v -> P (if_lt a b x y) (if_lt a b u v).
Proof. unfold if_lt; destruct (Rlt_dec a b); auto. Qed.

Lemma guarded_eq (P : R -> R -> Prop) a b x y u v :
  (a = b -> P x u) -> P y v -> P (if_eq a b x y) (if_eq a b u v).
Proof. unfold if_eq; destruct (Req_EM_T a b); auto. Qed.

Lemma as_weight {w} : 0 <= w -> signed Nonnegative w.
Proof. now constructor. Qed.

Lemma as_strict_weight {w} : 0 < w -> signed Positive w.
Proof. now constructor. Qed.

(* Multiplying out: each of these proves that a formula equals its expansion. *)
Lemma as_it_is (a : R) : a = a.
Proof. easy. Qed.
Lemma by_way_of {A : Type} {a b c : A} : a = b -> b = c -> a = c.
Proof. now intros ->. Qed.
Lemma under {A B : Type} (f : A -> B) {a b} : a = b -> f a = f b.
Proof. now intros ->. Qed.
Lemma under_both {A B C : Type} (f : A -> B -> C) {a b c d} : a = b -> c = d -> f a c = f b d.
Proof. now intros -> ->. Qed.
Lemma under_power n {a b} : a = b -> a ^ n = b ^ n.
Proof. now intros ->. Qed.
Lemma same_number {a b x y : R} : a = x -> b = y -> x = y -> a = b.
Proof. now intros -> ->. Qed.
Lemma not_zero {a x : R} : a = x -> a <> 0 -> x <> 0.
Proof. now intros ->. Qed.
Lemma above_zero {a} : 0 < a -> a <> 0.
Proof. lra. Qed.
Lemma below_zero {a} : a < 0 -> a <> 0.
Proof. lra. Qed.
Lemma square_above_zero {a} : 0 < a ^ 2 -> a <> 0.
Proof. intros H ->; lra. Qed.
(* The side conditions of field are the numerators of the denominators, or factors of those. *)
Ltac denominators :=
  repeat apply conj;
  first [assumption | discrR; fail | match goal with
  | N : ?d <> 0 |- _ <> 0 => let Z := fresh in
    intro Z; apply N; first [clear - Z; lra | rewrite Z; ring]
  | N : ?d <> 0 |- _ <> 0 => let Z := fresh in
    lazymatch d with context [Rdiv] => idtac | context [Rinv] => idtac end;
    intro Z; apply N; clear N; field_simplify_eq; [clear - Z; lra | denominators ..]
  end].
Ltac identity := field; denominators.

Lemma if_le_weighs a b x y : if_le a b x y = y + if_le a b 1 0 * (x - y).
Proof. unfold if_le; destruct (Rle_dec a b); ring. Qed.

Lemma if_lt_weighs a b x y : if_lt a b x y = y + if_lt a b 1 0 * (x - y).
Proof. unfold if_lt; destruct (Rlt_dec a b); ring. Qed.

Lemma if_eq_weighs a b x y : if_eq a b x y = y + if_eq a b 1 0 * (x - y).
Proof. unfold if_eq; destruct (Req_EM_T a b); ring. Qed.

Lemma dot_origin {E : space} (v : E) : dot origin v = 0.
Proof. rewrite <- (vadd_opposite E v), dot_add, dot_scale; ring. Qed.
Lemma dot_add_right {E : space} (u v w : E) : dot w (u +' v) = dot w u + dot w v.
Proof. now rewrite !(dot_comm E w), dot_add. Qed.
Lemma dot_scale_right {E : space} a (u v : E) : dot u (a *' v) = a * dot u v.
Proof. now rewrite !(dot_comm E u), dot_scale. Qed.
Lemma dot_origin_right {E : space} (v : E) : dot v origin = 0.
Proof. now rewrite dot_comm, dot_origin. Qed.
Lemma dot_self {E : space} (v : E) : 0 <= dot v v.
Proof.
  destruct (Classical_Prop.classic (v = origin)) as [-> | N];
    [rewrite dot_origin; lra | left; now apply dot_positive].
Qed.
Lemma norm_squared {E : space} (v : E) : norm v ^ 2 = dot v v.
Proof. apply pow2_sqrt, dot_self. Qed.
Lemma no_distance {E : space} (u v : E) : dot (u -' v) (u -' v) <= 0 -> u = v.
Proof.
  intro H; assert (Z : u -' v = origin) by (apply Classical_Prop.NNPP; intros N%dot_positive; lra).
  rewrite <- (vadd_origin E u), <- (vadd_opposite E v), (vadd_comm E v), <- vadd_assoc, Z.
  now rewrite vadd_comm, vadd_origin.
Qed.
Lemma same_products {E : space} (u v : E) : (forall z, dot u z = dot v z) -> u = v.
Proof. intro H; apply no_distance; rewrite dot_add, dot_scale, H; lra. Qed.
Ltac linear := repeat first [rewrite !dot_add | rewrite !dot_scale | rewrite !dot_origin].
Ltac bilinear :=
  rewrite ?norm_squared; linear;
  repeat first [rewrite !dot_add_right | rewrite !dot_scale_right | rewrite !dot_origin_right];
  repeat match goal with |- context [dot ?a ?b] =>
    tryif constr_eq a b then fail else
    lazymatch goal with |- context [dot b a] => rewrite (dot_comm _ b a) end end.
Ltac vectors := apply same_products; intro; linear; first [unfold Rdiv; ring | field; lra].

(* Coordinates in a list of vectors. None stands for 0, so that no product with it is written. *)
Module Span.
Local Open Scope list_scope.
Definition value (a : option R) : R := match a with Some x => x | None => 0 end.
Definition plus a b := match a, b with Some x, Some y => Some (x + y) | None, c | c, None => c end.
Definition times a b := match a, b with Some x, Some y => Some (x * y) | _, _ => None end.
Definition head (a : list (option R)) := match a with x :: _ => x | nil => None end.
Definition tail (a : list (option R)) := match a with _ :: b => b | nil => nil end.
Fixpoint add a b := match a with x :: c => plus x (head b) :: add c (tail b) | nil => b end.
Fixpoint scale r a := match a with x :: c => times (Some r) x :: scale r c | nil => nil end.
Fixpoint unit n := match n with O => Some 1 :: nil | S m => None :: unit m end.
Section Space.
Context {E : space}.
Fixpoint point (B : list E) a : E :=
  match B with e :: C => value (head a) *' e +' point C (tail a) | nil => origin end.
Fixpoint entry (B : list E) n : E :=
  match B, n with e :: _, O => e | _ :: C, S m => entry C m | nil, _ => origin end.
Fixpoint along (v : E) B a :=
  match B with e :: C => plus (times (head a) (Some (dot v e))) (along v C (tail a)) | nil => None end.
Fixpoint gram (B : list E) a b :=
  match B with
  | e :: C => plus (plus (times (head a) (along e B b)) (times (head b) (along e C (tail a))))
                   (gram C (tail a) (tail b))
  | nil => None
  end.
Fixpoint agree (B : list E) a b : Prop :=
  match B with _ :: C => value (head a) = value (head b) /\ agree C (tail a) (tail b) | nil => True end.
Fact plus_is a b : value (plus a b) = value a + value b.
Proof. destruct a, b; simpl; ring. Qed.
Fact times_is a b : value (times a b) = value a * value b.
Proof. destruct a, b; simpl; ring. Qed.
Fact along_is v B : forall a, value (along v B a) = dot v (point B a).
Proof.
  induction B as [|e B H]; intro a; cbn [along point]; [now rewrite dot_origin_right|].
  now rewrite plus_is, times_is, H, dot_add_right, dot_scale_right.
Qed.
Fact zero B : origin = point B nil.
Proof. induction B as [|e B H]; [easy|]; simpl; rewrite <- H; vectors. Qed.
Fact atom B n v : v = entry B n -> v = point B (unit n).
Proof.
  intros ->; revert n; induction B as [|e B H]; intros [|n]; try easy; simpl;
    [rewrite <- zero | rewrite <- H]; vectors.
Qed.
Fact sum {B u v a b} : u = point B a -> v = point B b -> u +' v = point B (add a b).
Proof.
  intros -> ->; revert a b; induction B as [|e B H]; intros a b; [simpl; vectors|].
  destruct a as [|x a]; [rewrite <- zero; cbn [add]; vectors|].
  cbn [add point head tail]; rewrite plus_is, <- H; vectors.
Qed.
Fact multiple {B r s v a} : r = s -> v = point B a -> r *' v = point B (scale s a).
Proof.
  intros -> ->; revert a; induction B as [|e B H]; intro a; [simpl; vectors|].
  destruct a as [|x a]; [cbn [scale]; rewrite <- zero; vectors|].
  cbn [scale point head tail]; rewrite times_is, <- H; cbn [value]; vectors.
Qed.
Fact product {B u v a b} : u = point B a -> v = point B b -> dot u v = value (gram B a b).
Proof.
  intros -> ->; revert a b; induction B as [|e B H]; intros a b; [apply dot_origin|].
  cbn [gram]; rewrite !plus_is, !times_is, !along_is, <- H; cbn [point]; bilinear; ring.
Qed.
Fact square {B v a} : v = point B a -> norm v ^ 2 = value (gram B a a).
Proof. intro H; rewrite norm_squared; now apply product. Qed.
Fact same {B u v a b} : u = point B a -> v = point B b -> agree B a b -> u = v.
Proof.
  intros -> ->; revert a b; induction B as [|e B H]; intros a b; [easy|].
  intros [X Y]; cbn [point]; now rewrite X, (H _ _ Y).
Qed.
End Space.
Ltac computed B x :=
  eval cbv [B value plus times head tail add scale unit along gram agree] in x.
End Span.
Ltac coordinates B := lazymatch goal with |- ?G => let H := Span.computed B G in change H end.
Ltac coordinates_in B N :=
  let G := type of N in let H := Span.computed B G in change H in N.
Ltac same_coordinates B := coordinates B; repeat apply conj; first [exact I | identity].

Lemma same_norm {E : space} {u v : E} : norm u ^ 2 = norm v ^ 2 -> norm u = norm v.
Proof. rewrite !norm_squared; unfold norm; now intros ->. Qed.

Lemma even_power {a x} n : a ^ 2 = x -> a ^ (2 * n) = x ^ n.
Proof. intros <-; apply pow_mult. Qed.

Lemma vif_le_weighs {E : space} a b (u v : E) : vif_le a b u v = v +' if_le a b 1 0 *' (u -' v).
Proof. unfold vif_le, if_le; destruct (Rle_dec a b); vectors. Qed.

Lemma vif_lt_weighs {E : space} a b (u v : E) : vif_lt a b u v = v +' if_lt a b 1 0 *' (u -' v).
Proof. unfold vif_lt, if_lt; destruct (Rlt_dec a b); vectors. Qed.

Lemma vif_eq_weighs {E : space} a b (u v : E) : vif_eq a b u v = v +' if_eq a b 1 0 *' (u -' v).
Proof. unfold vif_eq, if_eq; destruct (Req_EM_T a b); vectors. Qed.
